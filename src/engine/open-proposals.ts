import type { Proposer } from '../proposals/proposer.js';
import { isWrittenByTeam, type TeamCode } from '../proposals/team-code.js';
import { proposalFrom, siteKey, tryProposals, type Trial, type Tried } from '../proposals/trial.js';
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
  /** For a finding whose right type shows that a value may be missing: that error. */
  bugs: Map<FindingId, string>;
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
  const { known, keep } = cache.at<Trial>(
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
    known?.tried ??
    all.tried.filter((each) => each.effect !== 'quiets' || each.replacement || isWrittenByTeam(each, team));
  if (!known && !deadline.passed && tools.toolFailures() === failures) keep({ ...all, tried });

  const largestLast = tried.toSorted(
    (a, b) => Number(b.effect === 'quiets') - Number(a.effect === 'quiets') || a.findings - b.findings,
  );
  const bySite = new Map(largestLast.flatMap(({ id, sites }) => sites.map((site) => [site, id] as const)));
  const byId = (values: Map<string, string>): Map<FindingId, string> =>
    new Map(
      findings.flatMap((finding) =>
        values.has(siteKey(finding)) ? [[finding.id, values.get(siteKey(finding))!] as const] : [],
      ),
    );
  return { tried, waitsFor: byId(bySite), bugs: byId(new Map(all.bugs)) };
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
