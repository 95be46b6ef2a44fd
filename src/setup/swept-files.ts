import path from 'node:path';
import ignore from 'ignore';
import { braceExpand } from 'minimatch';
import picomatch from 'picomatch';
import type { Settings } from '../config/settings.js';
import { isSweptType } from '../frameworks/file-types.js';

const NEVER = /(^|\/)node_modules\//;
const EXTENDED_GLOB = /[@!+?*]\(/;

type Matcher = (file: string) => boolean;

/** A folder stands for all that it holds. */
function globMatcher(pattern: string): Matcher {
  const matches = picomatch([pattern, `${pattern.replace(/\/$/, '')}/**`], { dot: true });
  return (file) => matches(file);
}

/** The last pattern that matches decides. A list that begins with a `!` starts from every file. */
function includeMatcher(patterns: string[]): Matcher {
  const rules = patterns.map((pattern) => {
    const isNegated = /^!(?!\()/.test(pattern);
    return { isNegated, matches: globMatcher(pattern.slice(Number(isNegated)).replace(/^\//, '')) };
  });
  return (file) => {
    const last = rules.findLast(({ matches }) => matches(file));
    return last ? !last.isNegated : Boolean(rules[0]?.isNegated);
  };
}

/** As in .gitignore. Braces, a leading `./` and extended globs work too. */
function excludeMatcher(patterns: string[]): Matcher {
  const extended = patterns
    .filter((pattern) => EXTENDED_GLOB.test(pattern) && !/^!(?!\()/.test(pattern))
    .map(globMatcher);
  const lines = patterns.flatMap((pattern) => braceExpand(pattern)).map((line) => line.replace(/^(!?)\.\//, '$1/'));
  const rules = ignore.default({ ignorecase: false, allowRelativePaths: true }).add(lines);
  return (file) => rules.ignores(file) || extended.some((matches) => matches(file));
}

/** A pattern counts from the repo's root, or from the `folder` that was named. */
export function isSweptBy({ include, exclude = [] }: Pick<Settings, 'include' | 'exclude'>, folder: string): Matcher {
  const [isIncluded, isExcluded] = [include ? includeMatcher(include) : () => true, excludeMatcher(exclude)];
  const takenOut = include?.filter((pattern) => /^!(?!\()/.test(pattern)) ?? [];
  const isNamed = includeMatcher(include?.map((pattern) => pattern.replace(/^!(?!\()/, '')) ?? []);
  return (file) => {
    const inFolder = path.posix.relative(folder || '.', file);
    const names = inFolder === file || inFolder.startsWith('../') ? [file] : [file, inFolder];
    // Only a name that some pattern speaks of has a say, or the other name would undo a `!`.
    const named = takenOut.length > 0 ? names.filter(isNamed) : [];
    const isIn = named.length > 0 ? named.every(isIncluded) : names.some(isIncluded);
    return isSweptType(file) && !NEVER.test(file) && isIn && !names.some(isExcluded);
  };
}
