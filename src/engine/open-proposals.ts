import type { Proposer } from '../proposals/proposer.js';
import { isWrittenByTeam, type TeamCode } from '../proposals/team-code.js';
import { proposalFrom, siteKey, tryProposals, type Tried } from '../proposals/trial.js';
import type { Finding, FindingId } from '../result/finding.js';
import { isAccepted, type Proposal } from '../result/proposal.js';
import type { Toolchain } from '../setup/toolchain.js';
import type { Deadline } from '../system/deadline.js';
import { groupBy, unique } from '../system/lists.js';

/** Trying proposals may add this much to the time that a night has taken so far. */
const SHARE_FOR_TRIAL = 0.35;
const SHORTEST_TRIAL_MS = 10_000;

export interface OpenProposals {
  tried: Tried[];
  /** The proposal that each finding waits for. */
  waitsFor: Map<FindingId, string>;
}

/** Tries the proposals for these findings. A night on the same text takes the last one's result. */
export async function tryOpenProposals(
  tools: Toolchain,
  { proposer, team, spentMs }: { proposer: Proposer; team: TeamCode; spentMs: number },
  findings: Finding[],
  deadline: Deadline,
): Promise<OpenProposals> {
  const { workspace, cache } = tools;
  const texts = unique(findings.map(({ file }) => file))
    .sort()
    .map((file) => workspace.file(file)!.text);
  const { known, keep } = cache.at<Tried[]>(
    'proposals',
    workspace.settings,
    proposer.replacements,
    findings.map(siteKey).sort(),
    texts,
  );
  const failures = tools.toolFailures();
  const all =
    known ??
    (await tryProposals(proposer, findings, deadline.within(Math.max(spentMs * SHARE_FOR_TRIAL, SHORTEST_TRIAL_MS))));

  const tried =
    known ?? all.filter((each) => each.effect !== 'quiets' || each.replacement || isWrittenByTeam(each, team));
  if (!known && !deadline.passed && tools.toolFailures() === failures) keep(tried);

  const largestLast = tried.toSorted(
    (a, b) => Number(b.effect === 'quiets') - Number(a.effect === 'quiets') || a.findings - b.findings,
  );
  const bySite = new Map(largestLast.flatMap(({ id, sites }) => sites.map((site) => [site, id] as const)));
  const waitsFor = new Map(
    findings.flatMap((finding) =>
      bySite.has(siteKey(finding)) ? [[finding.id, bySite.get(siteKey(finding))!] as const] : [],
    ),
  );
  return { tried, waitsFor };
}

/** The proposals that wait, and those that tonight's fixes were made under. Those that clear the most come first. */
export function listProposals({ workspace, acceptances }: Proposer, tried: Tried[]): Proposal[] {
  const fixes = groupBy(
    workspace.fixes.filter(({ proposal, isInDraft }) => proposal && !isInDraft),
    ({ proposal }) => proposal!.id,
  );
  const parts = groupBy([...tried, ...[...fixes.values()].map(proposalFrom)], ({ id }) => id);
  return [...parts.values()]
    .map(([first, second]): Proposal => {
      const proposal: Omit<Tried, 'sites'> & Partial<Tried> = {
        ...first!,
        findings: first!.findings + (second?.findings ?? 0),
      };
      delete proposal.sites;
      return { ...proposal, accepted: isAccepted(acceptances, proposal) };
    })
    .sort((a, b) => b.findings - a.findings || a.id.localeCompare(b.id, 'en'));
}
