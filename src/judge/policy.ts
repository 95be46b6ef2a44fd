import type { JudgeOptions } from '../changes/context.js';
import type { FileChange } from '../changes/edited-file.js';
import type { Policy } from '../config/schema.js';
import { disallowedLicences } from '../project/licences.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { lineNumberAt, lineStart } from '../syntax/lines.js';
import { secretsIn } from '../syntax/secrets-in-text.js';
import { shortHash } from '../system/hash.js';
import { surplus, unique } from '../system/lists.js';

const MAX_PER_PATTERN = 200;

export interface Violation {
  kind: 'secret' | 'banned pattern' | 'licence';
  file: string;
  line: number;
  /** Never the secret itself. */
  what: string;
  /** The same for the same violation on another line. */
  key: string;
}

function bannedIn(text: string, { bannedPatterns = [] }: Policy): { what: string; at: number }[] {
  return bannedPatterns.flatMap((what) =>
    [...text.matchAll(new RegExp(what, 'gm'))].slice(0, MAX_PER_PATTERN).map(({ index }) => ({ what, at: index })),
  );
}

/** `root` is where the file's dependencies are installed. */
export async function violationsIn(
  root: string,
  file: string,
  text: string,
  policy: Policy = {},
): Promise<Violation[]> {
  const secrets = (await secretsIn(text)).map(({ kind, start, end }) => ({
    what: kind,
    at: start,
    value: text.slice(start, end),
  }));
  const as =
    (kind: Violation['kind']) =>
    ({ what, at, value }: { what: string; at: number; value?: string }): Violation => ({
      kind,
      file,
      line: lineNumberAt(text, at),
      what,
      key: shortHash([kind, what, value], 8),
    });
  return [
    ...secrets.map(as('secret')),
    ...bannedIn(text, policy).map(as('banned pattern')),
    ...disallowedLicences(root, file, text, policy.disallowedLicenses ?? []).map(as('licence')),
  ];
}

/** Those that the new text has and the old one had not. Of several alike, those on new lines are taken for the new ones. */
export async function violationsAdded(
  root: string,
  file: string,
  before: string,
  after: string,
  policy?: Policy,
): Promise<Violation[]> {
  const now = await violationsIn(root, file, after, policy);
  if (now.length === 0) return [];
  const old = (await violationsIn(root, file, before, policy)).map(({ key }) => key);
  const [oldLines, lines] = [new Set(before.split('\n')), after.split('\n')];
  const isOnOldLine = ({ line }: Violation): number => Number(oldLines.has(lines[line - 1]!));
  return now
    .sort((a, b) => isOnOldLine(b) - isOnOldLine(a))
    .filter(({ key }) => !old.includes(key) || !old.splice(old.indexOf(key), 1))
    .sort((a, b) => a.line - b.line);
}

export function breaksPolicy({ kind, what }: Pick<Violation, 'kind' | 'what'>): Refusal {
  return refuse('breaks-policy', `The edit adds a ${kind} (${what}).`, `Fix the finding without adding that ${kind}.`);
}

/** The quick look at one edit. */
export async function checkPolicy(
  { before, after }: FileChange,
  { policy = {} }: JudgeOptions,
): Promise<Refusal | undefined> {
  // Whole lines, since a pattern may match an edit together with the text beside it.
  const [was, is] = [before, after].map(({ source: { text }, spans }) =>
    unique(
      spans.map(({ start, end }) => text.slice(lineStart(text, start), end) + /.*/.exec(text.slice(end))![0]),
    ).join('\n'),
  ) as [string, string];
  const banned = (text: string): string[] => bannedIn(text, policy).map(({ what }) => what);
  const [pattern] = surplus(banned(is), banned(was));
  if (pattern) return breaksPolicy({ kind: 'banned pattern', what: pattern });
  const longWords = (text: string): string[] => text.match(/[\w+/=:@-]{16,}/g) ?? [];
  if (surplus(longWords(is), longWords(was)).length === 0) return undefined;
  const kinds = async (text: string): Promise<string[]> => (await secretsIn(text)).map(({ kind }) => kind);
  const [what] = surplus(await kinds(is), await kinds(was));
  return what ? breaksPolicy({ kind: 'secret', what }) : undefined;
}
