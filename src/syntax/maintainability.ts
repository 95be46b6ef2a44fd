import { createRequire } from 'node:module';
import type { Maintainability } from '../result/finding.js';
import { isMethod, type MeasuredFunction } from './functions.js';
import type { Source } from './source.js';

interface Escomplex {
  analyzeModule(code: string): {
    aggregate: { halstead: { effort: number }; sloc: { logical: number }; cyclomatic: number };
  };
}

const require = createRequire(import.meta.url);

/**
 * typhonjs-escomplex's figures for one function, to rank what is flagged. It is given the function alone,
 * because it skips methods and one piece of newer syntax would cost it the whole file. Nothing, when it crashes.
 */
export function maintainabilityOf(source: Source, fn: MeasuredFunction): Maintainability | undefined {
  const { async, generator } = fn.node;
  const head = isMethod(fn.node) ? `${async ? 'async ' : ''}function${generator ? '*' : ''} ` : '';
  const code = `(${head}${source
    .slice(fn)
    .replace(/\bsuper\b/g, 'parent')
    .replace(/\.#/g, '._')})`;
  try {
    const { halstead, sloc, cyclomatic } = (require('typhonjs-escomplex') as Escomplex).analyzeModule(code).aggregate;
    // The library reports this index only as an average over a module's functions.
    const index = 171 - 3.42 * Math.log(halstead.effort) - 0.23 * Math.log(cyclomatic) - 16.2 * Math.log(sloc.logical);
    return Number.isFinite(index)
      ? { index: Math.round(index), halsteadEffort: Math.round(halstead.effort) }
      : undefined;
  } catch {
    return undefined;
  }
}
