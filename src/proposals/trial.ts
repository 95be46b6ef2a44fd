import type { ChangeSet } from '../changes/change-set.js';
import type { Finding } from '../result/finding.js';
import type { Fix } from '../result/fix.js';
import type { Example, Proposal } from '../result/proposal.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy, unique } from '../system/lists.js';
import { exampleOf } from './examples.js';
import type { Offer } from './offer.js';
import { nextBatch, type Proposer } from './proposer.js';

/** What the judge said of the edits of one proposal, without making any. It is plain data, so it can be cached. */
export interface Tried extends Omit<Proposal, 'accepted'> {
  /** The findings that wait for it. */
  sites: string[];
}

export interface Trial {
  tried: Tried[];
  /** By site: the error that a proposed type shows, where it fails only because a value may be missing. */
  bugs: [string, string][];
}

/** Enough to share the cost of a round, and few enough to stop near the deadline. */
const FILES_AT_A_TIME = 8;

/** The same for a finding in the same text on another night, where its id may differ. */
export function siteKey({ file, start, ruleId }: Finding): string {
  return `${file} ${start} ${ruleId}`;
}

/** Every edit's files in turn, the largest first, so that each has a sample before any is finished. */
function inTurns(offers: Offer[]): string[] {
  const byEdit = [...groupBy(offers, ({ proposed }) => proposed.edit).values()].sort((a, b) => b.length - a.length);
  const turns = byEdit.flatMap((own) =>
    [...groupBy(own, ({ target }) => target.file)].map(([file], turn) => ({
      file,
      rank: turn / Math.sqrt(own.length),
    })),
  );
  return unique(turns.sort((a, b) => a.rank - b.rank).map(({ file }) => file));
}

/** The outcome of each offer that there was time for: its fix, or `undefined` if it was refused. */
async function judgeEach(
  { workspace }: Proposer,
  offers: Offer[],
  deadline: Deadline,
  bugs: Map<string, string>,
): Promise<Map<Offer, Fix | undefined>> {
  const outcomes = new Map<Offer, Fix | undefined>();
  const cleared = new Map<string, Fix>();
  const keyOf = (edit: string, finding: Finding): string => `${edit} ${siteKey(finding)}`;
  for (let files = inTurns(offers); files.length > 0 && !deadline.passed;) {
    const home = workspace.projectOf(files[0]!);
    const taken = files.filter((file) => workspace.projectOf(file) === home).slice(0, FILES_AT_A_TIME);
    files = files.filter((file) => !taken.includes(file));
    for (let open = offers.filter(({ target }) => taken.includes(target.file)); open.length > 0 && !deadline.passed;) {
      // The limits on lines are for what is committed.
      const batch = new Map(nextBatch(open).map((offer) => [{ ...offer, isInDraft: true } as ChangeSet, offer]));
      for (const [changeSet, verdict] of await workspace.tryOut([...batch.keys()])) {
        const offer = batch.get(changeSet)!;
        outcomes.set(offer, undefined);
        if (verdict.kind === 'refused' && verdict.isOfMissingValue && offer.typeName)
          bugs.set(siteKey(offer.target), `With the type ${offer.typeName}: ${verdict.detail}`);
        if (verdict.kind === 'accepted')
          for (const gone of verdict.fix.resolved) cleared.set(keyOf(offer.proposed.edit, gone), verdict.fix);
      }
      for (const offer of open) {
        const fix = cleared.get(keyOf(offer.proposed.edit, offer.target));
        if (fix) outcomes.set(offer, fix);
      }
      open = open.filter((offer) => !outcomes.has(offer));
    }
  }
  return outcomes;
}

/** One proposal from the fixes under it. Its example is a short one, and shows a change in behaviour if any fix does. */
export function proposalFrom(fixes: Fix[]): Tried {
  const isSpecific = ({ proposal }: Fix): number => Number(proposal!.sentence.includes('`'));
  const [{ fix, example }] = fixes
    .map((each) => ({ fix: each, example: exampleOf(each) }))
    .sort(
      (a, b) =>
        isSpecific(b.fix) - isSpecific(a.fix) ||
        a.example.after.split('\n').length - b.example.after.split('\n').length ||
        a.fix.proposal!.sentence.length - b.fix.proposal!.sentence.length,
    ) as [{ fix: Fix; example: Example }];
  const sites = unique(fixes.flatMap(({ resolved }) => resolved.map(siteKey)));
  return { ...fix.proposal!, findings: sites.length, inComplexFunctions: 0, isEstimate: false, example, sites };
}

/** Tries the open proposals on these findings until the deadline. What is left untried is estimated from the rest. */
export async function tryProposals(proposer: Proposer, findings: Finding[], deadline: Deadline): Promise<Trial> {
  const { workspace } = proposer;
  const all: Offer[] = [];
  for (const group of groupBy(findings, ({ file }) => workspace.projectOf(file)).values())
    if (!deadline.passed) all.push(...(await proposer.offers(group)));
  const fenced = groupBy(all, (offer) => proposer.fenceFor(offer)?.reason);
  const [offers = [], complex = []] = [fenced.get(undefined), fenced.get('too-complex')];
  const bugs = new Map<string, string>();
  const outcomes = await judgeEach(proposer, offers, deadline, bugs);

  const proposals = [...groupBy(offers, ({ proposed }) => proposed.edit)].flatMap(([edit, own]) => {
    const sitesOf = (some: Offer[]): string[] => unique(some.map(({ target }) => siteKey(target)));
    const tried = sitesOf(own.filter((offer) => outcomes.has(offer)));
    const untried = sitesOf(own).filter((site) => !tried.includes(site));
    const beyond = sitesOf(complex.filter(({ proposed }) => proposed.edit === edit)).length;
    const fixes = unique(own.flatMap((offer) => outcomes.get(offer) ?? []));
    const found = [...groupBy(fixes, ({ proposal }) => proposal!.id).values()]
      .map(proposalFrom)
      .sort((a, b) => b.findings - a.findings);
    return found.map((each, index) => {
      const share = each.sites.filter((site) => tried.includes(site)).length / tried.length;
      return {
        ...each,
        findings: each.findings + Math.round(untried.length * share),
        inComplexFunctions: Math.round(beyond * share),
        isEstimate: untried.length > 0,
        sites: index === 0 && share >= 0.5 ? [...each.sites, ...untried] : each.sites,
      };
    });
  });
  return { tried: proposals, bugs: [...bugs] };
}
