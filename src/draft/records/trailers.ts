import { z } from 'zod';
import type { Commit } from '../../git/clone.js';
import { KINDS } from '../../kinds/all-kinds.js';
import { BODY } from '../../kinds/body/kind.js';
import { inertJson } from '../../report/text.js';
import { AUTHORS, GRADES, TYPE_LABELS, type Key } from '../../result/fix-labels.js';
import type { FixRecord } from '../../result/fix.js';
import type { CheckReport } from '../../result/night.js';
import { RunError } from '../../system/errors.js';
import { parseJson } from '../../system/json.js';
import { unique } from '../../system/lists.js';
import { Places, readDeclines, StoredProposal, writeDeclines, type DeclineRecord } from '../declines/decline-record.js';
import { isSealed, sealed, trailerValues, type Layout, type SealedChange } from './seal.js';

const VERSION = 6;
const RELEASED = [1, 5, VERSION];

const RecordedInVersion1 = z.object({
  ids: z.array(z.custom<Key>((key) => /^[0-9a-f]{12}$/.test(String(key)))),
  file: z.string(),
  line: z.int(),
  ruleId: z.string(),
  function: z.string(),
  by: z.enum(AUTHORS),
  tool: z.string(),
  evidence: z.enum(GRADES),
});

const Recorded = RecordedInVersion1.extend({
  kind: z.enum(KINDS.map(({ name }) => name)),
  files: z.array(z.string()).min(1),
  restsOnTypes: z.boolean().optional(),
  changesExports: z.boolean().optional(),
  typeLabel: z.enum(TYPE_LABELS).optional(),
  value: z.string().optional(),
  linter: z.string().optional(),
  places: Places.optional(),
});

const Checks = z.array(z.object({ command: z.string(), outcome: z.enum(['passed', 'no-new-errors', 'already-red']) }));

export interface Trailers {
  /** The newest commit of the base branch that the draft held. */
  base: string;
  /** Which write to the draft this commit belongs to. The marker names the last one that the body shows. */
  round: number;
  fixes: FixRecord[];
  /** The checks that the fixes passed. */
  checks?: CheckReport[];
  /** Findings whose earlier fixes nightmend took back itself, which declines nothing. */
  withdrawn: Key[];
  /** A copy of what the marker says, since a person may rewrite the description. */
  declines?: DeclineRecord;
  /** The merged pull request whose unticked fixes it takes out. */
  undoes?: number;
}

export interface DraftCommit extends Partial<Trailers> {
  sha: string;
  /** Of its trailers, if it has any. */
  version?: number;
  /** nightmend made it, and nobody has changed it since. */
  isOurs: boolean;
  hasOneParent: boolean;
  /** The commits that `git revert` says this one undoes. */
  reverts: string[];
}

export function madeByNewerVersion(what: string): RunError {
  return new RunError(
    'newer-format',
    `${what} was written by a newer nightmend.`,
    'Upgrade nightmend on this machine.',
  );
}

/** A file or rule name in a commit message, where not even backticks keep `@team` or `fixes #1` from acting. */
export function inertName(name: string): string {
  const percent = (mark: string): string =>
    [...Buffer.from(mark)].map((byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`).join('');
  return name.replace(/^@/, '').replace(/[^\p{L}\p{M}\p{N}._/-]|(?<=gh)-(?=\d)/giu, percent);
}

/** The whole message of a commit that makes this change. */
export function withTrailers(
  change: SealedChange,
  text: string,
  { base, round, fixes, checks, withdrawn, declines, undoes }: Trailers,
  layout: Layout,
): string {
  const trailers = [
    `Nightmend-Version: ${VERSION}`,
    `Nightmend-Base: ${base}`,
    `Nightmend-Round: ${round}`,
    ...fixes.map((fix) => `Nightmend-Fix: ${inertJson(Recorded.parse(fix))}`),
    ...(fixes[0]?.proposal ? [`Nightmend-Proposal: ${inertJson(StoredProposal.parse(fixes[0].proposal))}`] : []),
    ...(checks ? [`Nightmend-Checks: ${inertJson(checks)}`] : []),
    ...(withdrawn.length > 0 ? [`Nightmend-Withdrawn: ${withdrawn.join(' ')}`] : []),
    ...(undoes ? [`Nightmend-Undoes: ${undoes}`] : []),
    ...(declines ? [`Nightmend-Refusals: ${writeDeclines(declines)}`] : []),
  ];
  return sealed(text, trailers, change, layout);
}

/** Version 1 knew only changes to one function's body. */
export function fromVersion1<Stored extends { file: string }>(fix: Stored): Stored & Pick<FixRecord, 'kind' | 'files'> {
  return { ...fix, kind: BODY.name, files: [fix.file] };
}

function readFix(json: string, version: number): FixRecord | undefined {
  const format = version === 1 ? RecordedInVersion1.transform(fromVersion1) : Recorded;
  return format.safeParse(parseJson(json)).data;
}

export function readTrailers(commit: Commit): DraftCommit {
  const { sha, message } = commit;
  const hasOneParent = commit.parents.length === 1;
  const values = (key: string): string[] => trailerValues(message, key);
  const [version] = values('Version');
  const reverts = [...message.matchAll(/^This reverts commit ([0-9a-f]{40,})/gm)].map(([, reverted]) => reverted!);
  if (Number(version) > VERSION) throw madeByNewerVersion(`Commit ${sha.slice(0, 8)}`);
  if (!RELEASED.includes(Number(version))) return { sha, isOurs: false, hasOneParent, reverts };
  const proposal = StoredProposal.safeParse(parseJson(values('Proposal')[0] ?? '')).data;
  return {
    sha,
    version: Number(version),
    isOurs: isSealed(message, commit, Number(version)),
    base: values('Base').find((value) => /^[0-9a-f]{40,}$/.test(value)),
    round: Number(values('Round')[0]) || 0,
    hasOneParent,
    reverts,
    // A trailer that a person mangled is passed over. The commit is theirs then, and stays whatever it says.
    fixes: values('Fix')
      .flatMap((json) => readFix(json, Number(version)) ?? [])
      .map((fix) => (proposal ? { ...fix, proposal } : fix)),
    checks: Checks.safeParse(parseJson(values('Checks')[0] ?? '')).data,
    withdrawn: values('Withdrawn').flatMap((ids) => ids.split(' ') as Key[]),
    undoes: Number(values('Undoes')[0]) || undefined,
    declines: readDeclines(values('Refusals')[0] ?? ''),
  };
}

export interface ActiveFix extends FixRecord {
  commit: string;
  round: number;
}

/** The fixes that these commits made and did not take back. */
export function activeFixes(commits: DraftCommit[]): ActiveFix[] {
  let active: ActiveFix[] = [];
  for (const { sha, round = 0, fixes = [], withdrawn = [] } of commits) {
    const gone = new Set([...withdrawn, ...fixes.flatMap(({ ids }) => ids)]);
    active = [
      ...active.filter(({ ids }) => !ids.some((id) => gone.has(id))),
      ...fixes.map((fix) => ({ ...fix, commit: sha, round })),
    ];
  }
  return active;
}

export function idsOf(fixes: FixRecord[]): Key[] {
  return fixes.flatMap(({ ids }) => ids);
}

/** The files that these fixes edit. */
export function filesOf(fixes: FixRecord[]): string[] {
  return unique(fixes.flatMap(({ files }) => files));
}
