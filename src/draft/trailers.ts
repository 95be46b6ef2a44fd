import { z } from 'zod';
import type { Commit } from '../git/clone.js';
import { inertJson } from '../report/text.js';
import { AUTHORS, GRADES, type FixRecord } from '../result/fix.js';
import type { CheckReport } from '../result/night.js';
import { RunError } from '../system/errors.js';
import { shortHash } from '../system/hash.js';
import { parseJson } from '../system/json.js';

const VERSION = 1;
const SEAL = /\nNightmend-Patch: (\w+)\s*$/;

const Recorded = z.object({
  ids: z.array(z.string().regex(/^[0-9a-f]{12}$/)),
  file: z.string(),
  line: z.int(),
  ruleId: z.string(),
  function: z.string(),
  by: z.enum(AUTHORS),
  tool: z.string(),
  evidence: z.enum(GRADES),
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
  withdrawn: string[];
}

export interface DraftCommit extends Partial<Trailers> {
  sha: string;
  /** nightmend made it, and nobody has changed it since. */
  isOurs: boolean;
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

/**
 * An amend keeps the author and the trailers, and on a workstation the owner shares our name. So a commit is ours only
 * while this hash holds. It leaves out line numbers, so that it outlasts a rebase.
 */
function sealOf(message: string, { diff, tree, parents }: Pick<Commit, 'diff' | 'tree' | 'parents'>): string {
  const change =
    parents.length > 1 ? [tree, ...parents] : diff.split('\n').filter((line) => line && !/^(@@|index) /.test(line));
  return shortHash([message.trim(), change], 16);
}

/** A file or rule name in a commit message, where not even backticks keep `@team` or `fixes #1` from acting. */
export function inertName(name: string): string {
  const percent = (mark: string): string =>
    [...Buffer.from(mark)].map((byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`).join('');
  return name.replace(/^@/, '').replace(/[^\p{L}\p{M}\p{N}._/-]|(?<=gh)-(?=\d)/giu, percent);
}

/** The whole message of a commit that makes this change. */
export function withTrailers(
  change: Pick<Commit, 'diff' | 'tree' | 'parents'>,
  text: string,
  { base, round, fixes, checks, withdrawn }: Trailers,
): string {
  const message = [
    `${text}\n`,
    `Nightmend-Version: ${VERSION}`,
    `Nightmend-Base: ${base}`,
    `Nightmend-Round: ${round}`,
    ...fixes.map((fix) => `Nightmend-Fix: ${inertJson(Recorded.parse(fix))}`),
    ...(checks ? [`Nightmend-Checks: ${inertJson(checks)}`] : []),
    ...(withdrawn.length > 0 ? [`Nightmend-Withdrawn: ${withdrawn.join(' ')}`] : []),
  ].join('\n');
  return `${message}\nNightmend-Patch: ${sealOf(message, change)}\n`;
}

export function readTrailers(commit: Commit): DraftCommit {
  const { sha, message } = commit;
  const values = (key: string): string[] =>
    [...message.matchAll(new RegExp(`^Nightmend-${key}: (.*?)\\s*$`, 'gm'))].map(([, value]) => value!);
  const [version] = values('Version');
  const reverts = [...message.matchAll(/^This reverts commit ([0-9a-f]{40,})/gm)].map(([, reverted]) => reverted!);
  if (version === undefined) return { sha, isOurs: false, reverts };
  if (Number(version) > VERSION) throw madeByNewerVersion(`Commit ${sha.slice(0, 8)}`);
  return {
    sha,
    isOurs: SEAL.exec(message)?.[1] === sealOf(message.replace(SEAL, ''), commit),
    base: values('Base').find((value) => /^[0-9a-f]{40,}$/.test(value)),
    round: Number(values('Round')[0]) || 0,
    reverts,
    // A trailer that a person mangled is passed over. The commit is theirs then, and stays whatever it says.
    fixes: values('Fix')
      .flatMap((json) => Recorded.safeParse(parseJson(json)).data ?? [])
      .map((fix) => ({ ...fix, kind: 'body', files: [fix.file] })),
    checks: Checks.safeParse(parseJson(values('Checks')[0] ?? '')).data,
    withdrawn: values('Withdrawn').flatMap((ids) => ids.split(' ')),
  };
}

export interface ActiveFix extends FixRecord {
  commit: string;
}

/** The fixes that these commits made and did not take back. */
export function activeFixes(commits: DraftCommit[]): ActiveFix[] {
  let active: ActiveFix[] = [];
  for (const { sha, fixes = [], withdrawn = [] } of commits) {
    const gone = new Set([...withdrawn, ...fixes.flatMap(({ ids }) => ids)]);
    active = [
      ...active.filter(({ ids }) => !ids.some((id) => gone.has(id))),
      ...fixes.map((fix) => ({ ...fix, commit: sha })),
    ];
  }
  return active;
}

export function idsOf(fixes: FixRecord[]): string[] {
  return fixes.flatMap(({ ids }) => ids);
}
