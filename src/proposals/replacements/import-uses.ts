import type { TSESTree } from '@typescript-eslint/types';
import { contains, nodesIn, overlaps, spanOf, type Span } from '../../syntax/ast.js';
import { topLevelVariables } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';

/** Where a file uses the names of a flagged import. Empty if the site is no import. */
export function usesOfImport(source: Source, site: Span): Span[] {
  const variables = topLevelVariables(source).filter(
    ({ defs: [def] }) =>
      def?.type === 'ImportBinding' &&
      def.parent.type === 'ImportDeclaration' &&
      (overlaps(spanOf(def.node), site) || contains(spanOf(def.parent.source), site)),
  );
  const starts = new Set(variables.flatMap(({ references }) => references.map((use) => use.identifier.range[0])));
  if (starts.size === 0) return [];
  return nodesIn(source.program).flatMap((node) => {
    const isClosing = node.type === 'JSXClosingElement' && starts.has(openingNameOf(node));
    if (isClosing) return spanOf(node.name);
    const isUse = /^(JSX)?Identifier$/.test(node.type) && node.parent!.type !== 'JSXClosingElement';
    return isUse && starts.has(node.range[0]) ? spanOf(node) : [];
  });
}

function openingNameOf({ parent }: TSESTree.JSXClosingElement): number {
  return parent.openingElement.name.range[0];
}
