import { askForExample, type ExampleContext } from '../agent/example-task.js';
import { fixWithWords } from '../agent/words-task.js';
import type { Engine } from '../engine/engine.js';
import { fromDraft, fromHistory } from '../proposals/replacements/from-commits.js';
import { fromMessages } from '../proposals/replacements/from-messages.js';
import { groupsToLearn } from '../proposals/replacements/groups.js';
import type { KnownReplacement } from '../proposals/replacements/offer.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import { coversRule, editOfReplacement, mayBeAccepted } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import { namesRule } from '../result/rule-names.js';
import type { Toolchain } from '../setup/toolchain.js';
import { WORDS } from '../syntax/patterns.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy, unique } from '../system/lists.js';
import type { Job } from './job.js';

const MAX_GROUPS_FROM_HISTORY = 8;
const MAX_GROUPS_FOR_THE_MODEL = 5;
const SMALLEST_GROUP_FOR_THE_MODEL = 4;
/** Of the time that the night has taken so far. */
const SHARE_FOR_HISTORY = 0.1;
const SHORTEST_SEARCH_MS = 5000;

interface Proposing {
  job: Job;
  tools: Toolchain;
  engine: Engine;
  files: string[];
  deadline: Deadline;
}

/** People's commits on the draft come first, since they are the newest word, and messages last. */
async function learnFromPeople({
  job: { repo, draft },
  tools,
  engine,
  files,
  deadline,
}: Proposing): Promise<KnownReplacement[]> {
  const { workspace, linters, cache } = tools;
  const groups = groupsToLearn(workspace, engine.proposer.openFindings(files));
  if (groups.length === 0) return [];
  const repository = { clone: repo.clone, linters, cache };
  const theirs = draft.isLeftover ? [] : draft.commits.filter(({ isOurs }) => !isOurs).map(({ sha }) => sha);
  const largest = groups.slice(0, MAX_GROUPS_FROM_HISTORY);
  const { known, keep } = cache.at<KnownReplacement[]>(
    'history',
    repo.baseCommit,
    largest.map(({ ruleId, message }) => ruleId + message).sort(),
  );
  const searchTime = deadline.within(Math.max(engine.spentMs * SHARE_FOR_HISTORY, SHORTEST_SEARCH_MS));
  const learned = [
    ...(await fromDraft(repository, theirs, unique(groups.map(({ ruleId }) => ruleId)).sort())),
    ...(known ?? keep(await fromHistory(repository, repo.baseCommit, largest, searchTime))),
  ];
  // Typed rules have seen old texts.
  linters.showFiles(workspace.changedTexts);
  // Of two examples for the same code, the newer one is what the team wants now.
  const alike = groupBy(
    [...learned, ...fromMessages(workspace, groups)],
    ({ replacement: { rule, pattern, text } }) => `${rule} ${pattern} ${text}`,
  );
  return [...alike.values()].map(([newest]) => newest!);
}

/** A cloud model is never asked, since the task shows code from all over the repo. */
async function modelContext({ job, engine, deadline }: Proposing): Promise<ExampleContext | undefined> {
  const agent = (await engine.models.get('strong', deadline)) ?? (await engine.models.get('fast', deadline));
  return agent && { model: agent.model, proposer: engine.proposer, team: engine.team, audit: job.audit, deadline };
}

/** One example from the model for each large group that has no proposal. Returns those groups' findings. */
async function learnFromModel(proposing: Proposing): Promise<Finding[]> {
  const { job, tools, engine, files, deadline } = proposing;
  const left = engine.proposer
    .openFindings(files)
    .filter(({ id }) => !engine.waitsFor(id) && !tools.workspace.refusalOf(id)?.assumption);
  const groups = groupsToLearn(tools.workspace, left).filter(
    ({ ruleId, findings }) =>
      findings.length >= SMALLEST_GROUP_FOR_THE_MODEL && !namesRule(tools.workspace.settings.flagOnlyRules, ruleId),
  );
  const taught: Finding[] = [];
  for (const group of groups.slice(0, MAX_GROUPS_FOR_THE_MODEL)) {
    const context = deadline.passed ? undefined : await modelContext(proposing);
    if (!context) break;
    job.request.progress('model', `an example for ${count(group.findings.length, 'finding')} of ${group.ruleId}`);
    const { name, digest } = context.model.endpoint;
    const { known, keep } = tools.cache.at<KnownReplacement | Refusal>(
      'example',
      name,
      digest,
      group.ruleId,
      group.message,
    );
    const answer = known ?? (await askForExample(context, group));
    if (!('kind' in answer && answer.transient)) keep(answer);
    if ('kind' in answer) continue;
    engine.proposer.addReplacements([answer]);
    taught.push(...group.findings);
  }
  return taught;
}

/** Makes what is accepted of some replacements. */
async function fixAccepted(proposing: Proposing, replacements: KnownReplacement[]): Promise<void> {
  const {
    engine: { proposer },
    tools,
    files,
    deadline,
  } = proposing;
  const accepted = replacements.filter(({ replacement }) =>
    mayBeAccepted(proposer.acceptances, editOfReplacement(replacement), replacement.rule),
  );
  const sites = (): Finding[] =>
    proposer
      .openFindings(files)
      .filter(({ ruleId }) => accepted.some(({ replacement }) => coversRule(replacement.rule, ruleId)));
  for (const own of groupBy(sites(), ({ file }) => tools.workspace.projectOf(file)).values())
    await proposer.fixAccepted(unique(own.map(({ file }) => file)), {
      deadline,
      only: new Set(own.map(({ id }) => id)),
    });
  for (const known of accepted.filter(({ replacement }) => replacement.rewrite.includes(WORDS))) {
    const context = sites().length > 0 && (await modelContext(proposing));
    if (context) await fixWithWords(context, known, sites());
  }
}

/** Learns replacements, makes those that are accepted, and tries the proposals for what is left of these findings. */
export async function propose(
  job: Job,
  tools: Toolchain,
  engine: Engine,
  findings: Finding[],
  deadline: Deadline,
): Promise<void> {
  const proposing = { job, tools, engine, deadline, files: unique(findings.map(({ file }) => file)) };
  const { proposer } = engine;
  proposer.addReplacements(await learnFromPeople(proposing));
  await fixAccepted(proposing, proposer.replacements);
  await engine.tryProposals(findings, deadline);

  const known = proposer.replacements.length;
  const taught = await learnFromModel(proposing);
  await fixAccepted(proposing, proposer.replacements.slice(known));
  if (taught.length > 0) await engine.tryProposals(taught, deadline);
  if (!deadline.passed) await engine.traceCauses(proposing.files);
}
