import { groupBy } from '../../system/lists.js';
import type { Commitlint } from './commitlint.js';

/** How a repo writes its commit messages. */
export interface Convention {
  /** What stands before and after the summary. */
  prefix: string;
  suffix: string;
  /** `lower-case` allows no capital anywhere. */
  summaryCase: 'capital' | 'lower-first' | 'lower-case';
  headerLength: number;
  /** Of the body and the trailers. */
  lineLength: number;
}

/** Types that make no release, best first, and then one that every list has. */
const TYPES = ['chore', 'refactor', 'style', 'fix'];
const SCOPES = ['lint', 'eslint'];
const TYPED =
  /^(?<type>feat|feature|fix|chore|docs?|style|refactor|perf|tests?|build|ci|revert)(?:\((?<scope>[^)]+)\))?!?: /i;
const AREA = /^[a-z][\w./, -]{0,30}: /;
const EMOJI = /^(:\w+:|\p{Extended_Pictographic}\S*) /u;
/** Tools write these, whatever the team's habit. */
const NOT_BY_HAND = /^(Merge |Revert |Initial commit|(fixup|squash)! |v?\d+\.\d+\.\d+|nightmend: )/i;

function byFrequency(words: (string | undefined)[]): string[] {
  const groups = groupBy(
    words.filter((word) => word !== undefined),
    String,
  );
  return [...groups].sort(([, a], [, b]) => b.length - a.length).map(([word]) => word);
}

function isUsual(subjects: string[], pattern: RegExp): boolean {
  return subjects.filter((subject) => pattern.test(subject)).length * 2 > subjects.length;
}

function wordsOf(value: unknown): string[] {
  return [value].flat().filter((word) => typeof word === 'string');
}

function typeAndScope(rules: Commitlint['rules'], subjects: string[]): string {
  const parts = subjects.map((subject) => TYPED.exec(subject)?.groups);
  const [types, scopes] = [byFrequency(parts.map((part) => part?.type)), byFrequency(parts.map((part) => part?.scope))];
  const choose = (name: string, wanted: string[], used: string[]): { best?: string; other?: string } => {
    const { always = false, value = undefined } = rules[name] ?? {};
    const listed = wordsOf(value);
    const isOpen = !always || (Array.isArray(value) && value.length === 0);
    const allowed = isOpen ? wanted.filter((word) => !listed.includes(word)) : listed.length > 0 ? listed : used;
    const [best] = wanted.flatMap((word) => allowed.filter((other) => other.toLowerCase() === word));
    return { best, other: used.find((word) => allowed.includes(word)) ?? allowed[0] };
  };

  /** A word that the config lists is left as it is written there. */
  const inCase = (part: 'type' | 'scope', word: string): string => {
    const { always = false, value = undefined } = rules[`${part}-case`] ?? {};
    const cases = always && !rules[`${part}-enum`] ? wordsOf(value).join() : '';
    if (!cases || /lower|kebab|camel|snake/.test(cases)) return word;
    return cases.includes('upper') ? word.toUpperCase() : capitalised(word);
  };

  const type = choose('type-enum', TYPES, types);
  const plain = type.best ?? type.other ?? 'chore';
  const isCapitalised = !rules['type-empty'] && !rules['type-enum'] && isUsual(types, /^[A-Z]/);
  const scope = choose('scope-enum', SCOPES, scopes);
  const needsScope = rules['scope-empty']?.always === false;
  const name = needsScope ? (scope.best ?? scope.other ?? 'lint') : rules['scope-empty'] ? undefined : scope.best;
  return `${isCapitalised ? capitalised(plain) : inCase('type', plain)}${name ? `(${inCase('scope', name)})` : ''}: `;
}

function prefixFrom(rules: Commitlint['rules'], subjects: string[]): string {
  // Gitmoji's sign for "fix linter warnings".
  const emoji = !isUsual(subjects, EMOJI) ? '' : isUsual(subjects, /^:/) ? ':rotating_light: ' : '🚨 ';
  const rest = subjects.map((subject) => subject.replace(EMOJI, ''));
  if (rules['type-enum']?.always || rules['type-empty']?.always === false || isUsual(rest, TYPED))
    return emoji + typeAndScope(rules, rest);
  return emoji + (isUsual(rest, AREA) ? 'lint: ' : '');
}

function caseFrom(rules: Commitlint['rules'], subjects: string[], prefix: string): Convention['summaryCase'] {
  const rule = rules['header-case']?.value === 'lower-case' ? rules['header-case'] : rules['subject-case'];
  const cases = wordsOf(rule?.value);
  if (cases.includes('sentence-case')) return rule!.always ? 'capital' : 'lower-first';
  if (cases.includes('lower-case')) return rule!.always ? 'lower-case' : 'capital';
  const isTyped = TYPED.test(prefix) || AREA.test(prefix);
  const summaries = subjects
    .map((subject) => subject.replace(EMOJI, ''))
    .filter((subject) => !isTyped || subject.includes(': '))
    .map((subject) => subject.replace(/^.*?: /, ''));
  return (isTyped ? isUsual(summaries, /^\p{Lu}/u) : !isUsual(summaries, /^\p{Ll}/u)) ? 'capital' : 'lower-first';
}

/** The owner's template counts first, then commitlint's rules, then what most recent subjects do. */
export function findConvention(
  template: string | undefined,
  commitlint: Commitlint | undefined,
  recentSubjects: string[],
): Convention {
  const rules = commitlint?.rules ?? {};
  const subjects = recentSubjects.filter((subject) => !NOT_BY_HAND.test(subject));
  const [prefix = '', suffix = ''] = template?.trim().split('{summary}') ?? [
    prefixFrom(rules, subjects),
    rules['subject-full-stop']?.always ? '.' : '',
  ];
  // A check in CI needs no config in the repo, and then goes by commitlint's usual 100.
  const usual = !commitlint && TYPED.test(prefix) ? 100 : Infinity;
  const limit = (name: string): number => (rules[name] ? Number(rules[name].value) || 72 : usual);
  const wantsTidy = usual < Infinity && !template && subjects.every(({ length }) => length <= 72);
  return {
    prefix,
    suffix,
    summaryCase: caseFrom(rules, subjects, prefix),
    headerLength: Math.min(
      wantsTidy ? 72 : limit('header-max-length'),
      limit('subject-max-length') + prefix.length + suffix.length,
    ),
    lineLength: Math.min(limit('body-max-line-length'), limit('footer-max-line-length')),
  };
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * The first of `summaries` that the convention allows. They run from the longest to the shortest, each starts with a
 * capital, and the last holds no name from the repo. `spare` characters are left free.
 */
export function subjectFor(convention: Convention, summaries: string[], spare = 0): string {
  const { prefix, suffix, summaryCase, headerLength } = convention;
  const cased = summaries
    .map((summary) => (summaryCase === 'capital' ? summary : summary.charAt(0).toLowerCase() + summary.slice(1)))
    .map((summary) => (summaryCase === 'lower-case' ? summary.replace('ESLint', 'eslint') : summary))
    // A file's name is not changed to suit the rule.
    .filter((summary) => summaryCase !== 'lower-case' || summary === summary.toLowerCase());
  const subjects = cased.map((summary) => prefix + summary + suffix);
  return subjects.find(({ length }) => length + spare <= headerLength) ?? subjects.at(-1)!;
}

function wrapped(line: string, width: number): string {
  if (line.length <= width) return line;
  const space = line.lastIndexOf(' ', width);
  const end = space > 0 ? space : Math.max(width, 1);
  return `${line.slice(0, end)}\n${wrapped(line.slice(end).trimStart(), width)}`;
}

/** Subject and body. If the subject had to be shortened, the body starts with the whole summary. */
export function textFor(convention: Convention, summaries: string[], body?: string): string {
  const subject = subjectFor(convention, summaries);
  const isWhole = subject.toLowerCase().includes(summaries[0]!.toLowerCase());
  const lines = [!isWhole && `${summaries[0]}.`, body].filter(Boolean).join('\n\n').split('\n');
  return `${subject}\n\n${lines.map((line) => wrapped(line, convention.lineLength)).join('\n')}`.trim();
}
