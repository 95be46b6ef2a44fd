import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { isVue } from '../frameworks/file-types.js';
import { hasForeignBlock, namesOutsideScripts } from '../frameworks/vue-blocks.js';
import { contains, spanOf, type Node, type Span } from '../syntax/ast.js';
import { byPosition, type Edit } from '../syntax/edits.js';
import { startsLine } from '../syntax/lines.js';
import { topLevelVariables } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { groupBy } from '../system/lists.js';
import { removeLine, type FileContext } from './code-text.js';

const REMOVABLE =
  /^(VariableDeclaration|FunctionDeclaration|ClassDeclaration|TSInterfaceDeclaration|TSTypeAliasDeclaration)$/;
/** A comment that is about the file, or that a tool reads, stays where it is. */
const NOT_ABOUT_NEXT = /@(file|module|license|packageDocumentation)|copyright|licen[cs]e|eslint|@ts-|[-=─*#]{4}/i;

/** The import specifier or the top-level statement that declares a variable, if that declares nothing else. */
export function removableNode({ defs }: Variable): Node | undefined {
  const [definition, other] = defs;
  if (!definition || other) return undefined;
  if (definition.type === 'ImportBinding')
    return definition.parent.type === 'ImportDeclaration' ? definition.node : undefined;
  const statement = definition.type === 'Variable' ? definition.parent : definition.node;
  const isAlone =
    statement.type !== 'VariableDeclaration' ||
    (statement.declarations.length === 1 && statement.declarations[0].id === definition.name);
  return REMOVABLE.test(statement.type) &&
    statement.parent?.type === 'Program' &&
    isAlone &&
    !('declare' in statement && statement.declare)
    ? statement
    : undefined;
}

/** Whether the name stands anywhere else, even where scope analysis cannot see it: in a comment, in JSX or in a template. */
export function isMentioned(source: Source, name: string, removed: Span[]): boolean {
  const isKept = (span: Span): boolean => !removed.some((gone) => contains(gone, span));
  // Block comments and tags hold types, for JSDoc and Flow. A plain line comment is prose or dead code.
  const namesIt = ({ type, value }: TSESTree.Comment): boolean =>
    (type === 'Block' || value.includes('@')) && Boolean(value.match(/[\p{ID_Continue}$]+/gu)?.includes(name));
  if (source.program.comments.some((comment) => isKept(spanOf(comment)) && namesIt(comment))) return true;
  if (
    source.program.tokens.some(
      (token) => token.type === 'JSXIdentifier' && token.value === name && /^[A-Z]/.test(name) && isKept(spanOf(token)),
    )
  )
    return true;
  return isVue(source.file) && (hasForeignBlock(source.text) || namesOutsideScripts(source.text).has(name));
}

function withLeadingComment({ text, program }: Source, statement: Node): Span {
  let { start } = spanOf(statement);
  for (const comment of program.comments.filter(({ range }) => range[1] <= start).reverse()) {
    const isAttached =
      /^[ \t]*\r?\n[ \t]*$/.test(text.slice(comment.range[1], start)) && startsLine(text, comment.range[0]);
    // A comment above a run of declarations is the heading of them all.
    const endsBlock = /^[ \t]*(\r?\n[ \t]*(\r?\n|\/[/*]|<\/script)|\s*$)/.test(
      text.slice(statement.range[1], statement.range[1] + 200),
    );
    const isDoc = comment.type === 'Block' && comment.value.startsWith('*');
    if (
      !isAttached ||
      NOT_ABOUT_NEXT.test(comment.value) ||
      !(isDoc || endsBlock) ||
      statement.type === 'ImportDeclaration'
    )
      break;
    [start] = comment.range;
  }
  const trailing =
    /^[ \t]*\/\/(?!.*eslint)[^\r\n]*/.exec(text.slice(statement.range[1], statement.range[1] + 400))?.[0] ?? '';
  return { start, end: statement.range[1] + trailing.length };
}

/** Takes some names out of an import that keeps others. */
function removeSpecifiers(file: FileContext, { specifiers }: TSESTree.ImportDeclaration, gone: Node[]): Edit[] {
  const { text, program } = file.source;
  const named = specifiers.filter(({ type }) => type === 'ImportSpecifier');
  const tokenAfter = (node: Node, value: string): TSESTree.Token =>
    program.tokens.find((token) => token.range[0] >= node.range[1] && token.value === value)!;
  const cut = (start: number, end: number): Edit => ({ start, end, text: '' });
  if (named.length > 0 && named.every((node) => gone.includes(node)))
    return [cut(specifiers[0]!.range[1], tokenAfter(named.at(-1)!, '}').range[1])];
  const lastKept = specifiers.findLast((node) => !gone.includes(node))!;
  return gone.map((node) => {
    const comma = /^\s*,[ \t]*/.exec(text.slice(node.range[1], node.range[1] + 80))?.[0] ?? '';
    const end = node.range[1] + comma.length;
    if (comma && startsLine(text, node.range[0]) && /^\r?\n/.test(text.slice(end, end + 2)))
      return removeLine(file, { start: node.range[0], end });
    const previous = specifiers[specifiers.indexOf(node as TSESTree.ImportClause) - 1];
    const endsLine = /^\r?\n/.test(text.slice(end, end + 2));
    return node.range[0] > lastKept.range[0] ||
      (endsLine && previous?.type === 'ImportSpecifier' && !gone.includes(previous))
      ? cut(previous!.range[1], node.range[1])
      : cut(node.range[0], end);
  });
}

/** Neighbouring removals become one, so that the empty lines around them are counted once. */
function removeStatements(file: FileContext, spans: Span[]): Edit[] {
  const { text, scripts } = file.source;
  const runs: Span[] = [];
  for (const span of spans.sort(byPosition)) {
    const last = runs.at(-1);
    if (last && !text.slice(last.end, span.start).trim()) last.end = span.end;
    else runs.push({ ...span });
  }
  return runs.map((run) => {
    const edit = removeLine(file, run);
    const script = scripts.find((span) => contains(span, run))!;
    if (!text.slice(script.start, edit.start).trim()) edit.end += /^(\r?\n)*/.exec(text.slice(edit.end))![0].length;
    else if (!text.slice(edit.end, script.end).trim())
      edit.start -= /(?<=\n)(\r?\n)*$/.exec(text.slice(0, edit.start))?.[0].length ?? 0;
    return edit;
  });
}

/**
 * Removes top-level declarations and imports, with every other that only they, or the text in `replaced`, were using.
 * `onlyImports` keeps other declarations.
 */
export function removeDeclarations(
  file: FileContext,
  first: Node[],
  replaced: Edit[] = [],
  onlyImports = false,
): Edit[] {
  const { source } = file;
  const gone = new Set(first);
  const spansOf = (nodes: Node[]): Span[] =>
    nodes.map((node) => (node.parent?.type === 'Program' ? withLeadingComment(source, node) : spanOf(node)));
  for (let isGrowing = true; isGrowing;) {
    const removed = [...spansOf([...gone]), ...replaced];
    const orphans = topLevelVariables(source).flatMap((variable) => {
      const node = removableNode(variable);
      const uses = variable.references.filter(({ init }) => !init).map(({ identifier }) => spanOf(identifier));
      const isOrphan =
        node && !gone.has(node) && uses.length > 0 && uses.every((use) => removed.some((span) => contains(span, use)));
      const isRewritten = replaced.some(({ text }) => text.includes(variable.name));
      return isOrphan &&
        !isRewritten &&
        !(onlyImports && node.parent?.type === 'Program') &&
        !isMentioned(source, variable.name, [...removed, spanOf(node)])
        ? node
        : [];
    });
    for (const node of orphans) gone.add(node);
    isGrowing = orphans.length > 0;
  }
  const edits: Edit[] = [];
  const statements: Node[] = [];
  for (const [parent, nodes] of groupBy(gone, (node) => node.parent!)) {
    if (parent.type !== 'ImportDeclaration') statements.push(...nodes);
    else if (nodes.length === parent.specifiers.length) statements.push(parent);
    else edits.push(...removeSpecifiers(file, parent, nodes));
  }
  return [...edits, ...removeStatements(file, spansOf(statements))];
}
