import type { Batch } from '../changes/batch.js';
import type { Member } from '../changes/change-set.js';
import type { JudgeContext, RepoView } from '../changes/context.js';
import type { EditedFile } from '../changes/edited-file.js';
import type { Grading } from '../changes/kind.js';
import { doesNotParse, REFORMATS_OUTSIDE, unanswered } from '../changes/refusals.js';
import type { Assessment, BatchVerdict, Problem } from '../compiler/protocol.js';
import type { Finding } from '../result/finding.js';
import { Source } from '../syntax/source.js';
import { compareFindings, type Compared } from './compare-findings.js';
import { checkAccepted } from './proposal.js';
import { followOn, relint, type RelintedFile } from './relint.js';
import { checkGuards } from './shared-guards.js';

const MAX_FOLLOW_ON_PASSES = 8;

/** What is known of a batch that nothing speaks against. */
export interface Cleared {
  gradings: Grading[];
  assessments: Assessment[];
  relinted: RelintedFile[];
  resolved: Map<Member, Finding[]>;
}

async function format(batch: Batch, { formatter }: JudgeContext): Promise<Problem[]> {
  const files = [...batch.files.values()];
  await Promise.all(files.map((file) => file.format(formatter)));
  return files.flatMap(({ source, members }) =>
    source instanceof Source ? [] : batch.blame(members, doesNotParse(source.message)),
  );
}

async function guard(batch: Batch, context: JudgeContext): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const file of batch.files.values())
    for (const member of file.members) {
      const change = file.changeOf(member);
      const refusal =
        'kind' in change
          ? change
          : await checkGuards(change, context, (found) => batch.stands(batch.blame([member], found))).catch(unanswered);
      // Prettier may have moved this change's code for the sake of another.
      if (refusal) problems.push(batch.blame(refusal === REFORMATS_OUTSIDE ? file.members : [member], refusal));
    }
  return problems;
}

function checkLimits(batch: Batch, context: JudgeContext): Problem[] {
  let lines = 0;
  return batch.members.flatMap((member) => {
    const own = member.isInDraft ? 0 : batch.linesOf(member);
    const refusal = context.checkRoom(lines + own, member.isInDraft);
    if (!refusal) lines += own;
    return refusal ? batch.blame([member], refusal) : [];
  });
}

/** Whether the compiler could tell a file from what it was. */
function mayChangeTypes({ state: { source }, text }: EditedFile): boolean {
  const tight = (code: string): string => code.replace(/[\s,;]/g, '');
  return source.isTyped && (tight(text) !== tight(source.text) || text.includes('@ts-'));
}

async function checkTypes(batch: Batch, { compiler }: JudgeContext): Promise<BatchVerdict> {
  const rules = batch.kind.types;
  if (rules.needsProject !== 'never' || (compiler.hasProjects && [...batch.files.values()].some(mayChangeTypes)))
    return compiler.ask('verify', batch.firstFile, { ...batch.request, rules });
  return { problems: [], affected: [], assessments: batch.members.map(() => ({})) };
}

async function checkLint(batch: Batch, relinted: RelintedFile[], context: JudgeContext): Promise<Compared> {
  const problems = relinted.flatMap(({ source, refusal }) =>
    refusal ? batch.blame(batch.files.get(source.file)?.members ?? batch.members, refusal) : [],
  );
  return problems.length > 0 ? { problems, resolved: new Map() } : compareFindings(batch, relinted, context);
}

/** One pass through the steps. Returns `undefined` where follow-on fixes have changed the text, so that it needs another. */
async function runSteps(
  batch: Batch,
  repo: RepoView,
  context: JudgeContext,
  mayFollowOn: boolean,
): Promise<Cleared | Problem[] | undefined> {
  const { linters } = context;
  const unparsed = await format(batch, context);
  if (unparsed.length > 0) return unparsed;
  const early = batch.kind.isInOneFunction ? await relint(batch, linters) : undefined;
  if (early && mayFollowOn && followOn(batch, early)) return undefined;

  const unfit = await guard(batch, context);
  if (unfit.length > 0) return unfit;
  // Where the linter has answered already, its objections spare the slower steps.
  const objections = early ? (await checkLint(batch, early, context)).problems : [];
  const unwanted = objections.length > 0 ? objections : checkLimits(batch, context);
  if (unwanted.length > 0) return unwanted;
  if (!early) for (const { name, state, text } of batch.files.values()) linters.lintAhead(name, state.bom + text);

  const { gradings, problems: doubts } = await batch.kind.evidence(batch, context);
  const unproven = doubts.filter((problem) => batch.stands(problem));
  if (unproven.length > 0) return unproven;
  // Only a kind's policy on types can add an assumption, so without one the slow steps can be spared.
  const waiting = batch.kind.types.policy ? [] : checkAccepted(batch, context);
  if (waiting.length > 0) return waiting;

  const { assessments, affected, problems: mistyped } = await checkTypes(batch, context);
  if (mistyped.length > 0) return mistyped;
  for (const [index, { assumed = [] }] of assessments.entries()) batch.assume(batch.members[index]!, assumed);
  const unaccepted = checkAccepted(batch, context);
  if (unaccepted.length > 0) return unaccepted;

  const reachesOthers = affected.length > 0 || assessments.some(({ changesExports }) => changesExports);
  const relinted = await relint(batch, linters, reachesOthers ? await repo.linted(affected) : undefined);
  if (mayFollowOn && followOn(batch, relinted)) return undefined;
  const { resolved, problems } = await checkLint(batch, relinted, context);
  return problems.length > 0 ? problems : { gradings, assessments, relinted, resolved };
}

/** Format, guards, evidence, types and lint, for every kind. The text that is cleared is the very text that passed them all. */
export async function examine(batch: Batch, repo: RepoView, context: JudgeContext): Promise<Cleared | Problem[]> {
  for (let pass = 1; ; pass += 1) {
    const result = await runSteps(batch, repo, context, pass < MAX_FOLLOW_ON_PASSES);
    if (result) return result;
  }
}
