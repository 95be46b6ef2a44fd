import {
  keepsComments,
  keepsDirectives,
  keepsFrame,
  keepsModifiers,
  writesHonestTypes,
} from '../../changes/file-guards.js';
import { acrossFiles } from '../../changes/file-scope.js';
import type { Kind } from '../../changes/kind.js';
import { spanOf, type Span } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import { byAssumption } from './evidence.js';
import { checkAlone, checkQuieting } from './guards.js';

function isAmongImports({ program, text }: Source, span: Span): boolean {
  const imports = program.body.filter((node) => 'source' in node && node.source).map(spanOf);
  const rest = imports.reduceRight(
    (left, { start, end }) =>
      left.slice(0, Math.max(start - span.start, 0)) + left.slice(Math.max(end - span.start, 0)),
    text.slice(span.start, span.end),
  );
  return rest.trim() === '';
}

/** A change to running code that the owner has accepted. It may bring in new names and imports. */
export const REPLACE: Kind = {
  name: 'replace',
  title: 'replaces code',
  ...acrossFiles({
    outsideFunctions: ({ moduleLevel }, source, span) =>
      moduleLevel === true || (Boolean(moduleLevel) && isAmongImports(source, span)),
    inComplexFunctions: () => false,
  }),
  guards: [keepsFrame, keepsDirectives, keepsComments, keepsModifiers, writesHonestTypes, checkAlone, checkQuieting],
  evidence: byAssumption,
  types: { needsProject: 'never', exports: 'same', policy: undefined },
};

/** The same for a function's parameters, together with its callers. */
export const SIGNATURE: Kind = {
  ...REPLACE,
  name: 'signature',
  title: 'changes parameters',
  types: { needsProject: 'always', exports: 'may-narrow', policy: undefined },
};
