import type { Fix } from '../result/fix.js';
import { functionsOverlap } from '../syntax/functions.js';

function mayRestOn(fix: Fix, other: Fix): boolean {
  const sharesAFile = fix.files.some((file) => other.files.includes(file));
  if (fix.kind === 'body' && other.kind === 'body')
    return sharesAFile && functionsOverlap(fix.function, other.function);
  return sharesAFile || (fix.kind !== 'body' && Boolean(other.changesExports));
}

/** A fix, and those that were judged on top of it or together with it. `all` is in the order of acceptance. */
export function withDependents(all: readonly Fix[], fix: Fix): Fix[] {
  const found = [fix];
  for (const gone of found) {
    const position = all.indexOf(gone);
    const isAfter = (other: Fix, index: number): boolean =>
      index > position || (gone.batch !== undefined && other.batch === gone.batch);
    found.push(
      ...all.filter((other, index) => !found.includes(other) && isAfter(other, index) && mayRestOn(other, gone)),
    );
  }
  return found;
}
