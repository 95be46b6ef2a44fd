import { mayBeTyped } from '../frameworks/file-types.js';
import { kindOf } from '../kinds/all-kinds.js';
import type { FixFacts } from '../result/fix.js';
import { functionsOverlap, TOP_LEVEL } from '../syntax/functions.js';

/** Such a fix can be reverted alone, by putting back its function. Any other is reverted with its whole commit. */
export function isInOneFunction(fix: FixFacts): boolean {
  return kindOf(fix).isInOneFunction && fix.function !== TOP_LEVEL;
}

/** Whether the verdict on a fix read anything that another has changed. */
function mayRestOn(fix: FixFacts, other: FixFacts): boolean {
  if (fix.files.some((file) => other.files.includes(file)))
    return !(isInOneFunction(fix) && isInOneFunction(other)) || functionsOverlap(fix.function, other.function);
  return (
    Boolean(other.changesExports) &&
    fix.files.some(mayBeTyped) &&
    !(isInOneFunction(fix) && fix.evidence === 'identical')
  );
}

/**
 * Some fixes, and those that may rest on them, in the order of `all`. Only remaking the others tells whether they really
 * do. `saw` says whether the judge had one fix in view when it accepted another.
 */
export function withDependents<Made extends FixFacts>(
  all: readonly Made[],
  fixes: Made[],
  saw: (fix: Made, other: Made) => boolean,
): Made[] {
  const found = new Set(fixes);
  for (const gone of found)
    for (const fix of all) if (!found.has(fix) && saw(fix, gone) && mayRestOn(fix, gone)) found.add(fix);
  return all.filter((fix) => found.has(fix));
}
