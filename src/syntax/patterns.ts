import { createRequire } from 'node:module';
import type { SgNode } from '@ast-grep/napi';
import type { Replacement } from '../result/proposal.js';
import type { Span } from './ast.js';
import type { Source } from './source.js';

/** ast-grep's variables: `$A` stands for one node, and `$$$A` for any number. */
export const HOLE = /\$(?:\$\$)?[A-Z][A-Z0-9_]*(?![\w$])/g;

/** In a rewrite, the place of words that differ at each site, such as an `alt` text. */
export const WORDS = '$WORDS';

/** A text as ast-grep reads it. Loading it is left until a pattern is needed. */
export function treeOf(text: string, language: Source['language'] = 'tsx'): SgNode {
  const { parse, Lang } = createRequire(import.meta.url)('@ast-grep/napi') as typeof import('@ast-grep/napi');
  return parse(language === 'ts' ? Lang.TypeScript : Lang.Tsx, text).root();
}

export function rangeOf(node: SgNode): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

/** The nodes that a pattern may match, whichever quotes they use. It passes over operators and keywords too. */
export function roughMatches(root: SgNode, pattern: string): SgNode[] {
  return root.findAll({ rule: { pattern: { context: pattern, strictness: 'relaxed' } } });
}

function hasSyntaxError(text: string): boolean {
  return (['tsx', 'ts'] as const).every(
    (language) => treeOf(text, language).find({ rule: { kind: 'ERROR' } }) !== null,
  );
}

function problemWithPattern(pattern: string): string | undefined {
  if (hasSyntaxError(pattern)) return 'does not parse as JavaScript or TypeScript';
  return treeOf(pattern).namedChildren().length === 1 ? undefined : 'is not one expression or statement';
}

/** Why a replacement can never apply. Returns `undefined` if it may. */
export function problemWith({ pattern, text, rewrite, import: imports }: Replacement): string | undefined {
  if ((pattern === undefined) === (text === undefined)) return 'Expected either "pattern" or "text"';
  if (
    imports !== undefined &&
    (hasSyntaxError(imports) ||
      !treeOf(imports)
        .namedChildren()
        .every((node) => node.is('import_statement')))
  )
    return `The import ${JSON.stringify(imports)} is not an import statement, such as "import { a } from 'b'"`;
  if (pattern === undefined) return undefined;
  const holes: string[] = pattern.match(HOLE) ?? [];
  const unbound = rewrite.match(HOLE)?.find((hole) => !holes.includes(hole) && hole !== WORDS);
  const problem = problemWithPattern(pattern) ?? (unbound && `has no ${unbound}, which its rewrite uses`);
  return problem && `The pattern ${JSON.stringify(pattern)} ${problem}`;
}
