import type { TSESTree } from '@typescript-eslint/types';
import { contains, nodesIn, overlaps, smallestNodeAround, spanOf, type Node, type Span } from './ast.js';
import { indentAt, lineStart, startsLine } from './lines.js';
import type { Source } from './source.js';
import { narrow, type Edit } from './edits.js';
import { lineEndAt, type FileStyle } from './file-style.js';

/** What a fixer has just written. */
export interface Written extends Span {
  removesElse: boolean;
}

/** What a fixer has just written, and how the file is laid out. */
interface TidyContext {
  source: Source;
  edited: Written;
  style: FileStyle;
  eol: string;
}

/** Replaces the white space that ends at an offset. */
function spaceBefore(text: string, end: number, space: string): Edit {
  let start = end;
  while (/\s/.test(text[start - 1] ?? '')) start -= 1;
  return { start, end, text: space };
}

function spaceAfter(text: string, start: number, space: string): Edit {
  let end = start;
  while (/\s/.test(text[end] ?? '')) end += 1;
  return { start, end, text: space };
}

/** Changes the indentation of every line that starts inside a span, except inside a string. */
export function reindent({ text, program }: Source, span: Span, from: string, to: string): Edit[] {
  if (from === to) return [];
  const strings = program.tokens.filter((token) => overlaps(spanOf(token), span)).map(spanOf);
  return [...text.slice(span.start, span.end).matchAll(/\n(?=[ \t]*\S)/g)]
    .map((match) => span.start + match.index + 1)
    .filter(
      (start) => text.startsWith(from, start) && !strings.some((token) => token.start < start && start < token.end),
    )
    .map((start) => ({ start, end: start + from.length, text: to }));
}

/** `${a  }` */
function tidyTemplate({ source: { text }, edited, style }: TidyContext, node: TSESTree.TemplateLiteral): Edit[] {
  const padding = style.paddedTemplates ? ' ' : '';
  return node.quasis.slice(1).flatMap((quasi, index) => {
    const hole = { start: node.quasis[index]!.range[1], end: quasi.range[0] };
    if (!overlaps(hole, edited) || /\/\/|\/\*/.test(text.slice(hole.start, hole.end))) return [];
    const [only] = node.expressions.slice(index);
    return only
      ? [
          { start: hole.start, end: only.range[0], text: padding },
          { start: only.range[1], end: hole.end, text: padding },
        ]
      : [];
  });
}

/** `method (a) {`, made from `method: function (a) {` */
function tidyMethod({ source: { text }, edited, style }: TidyContext, node: TSESTree.Property): Edit[] {
  const gap = { start: node.key.range[1], end: node.value.range[0] };
  const touched = gap.start <= edited.end + 1 && edited.start <= gap.end;
  return touched && /^ *$/.test(text.slice(gap.start, gap.end))
    ? [{ ...gap, text: style.spacedMethods ? ' ' : '' }]
    : [];
}

/** `parseInt( a , 10)`, made from `parseInt( a )` */
function tidyArguments({ source, edited, style }: TidyContext, node: TSESTree.CallExpression): Edit[] {
  const padding = style.paddedParentheses ? ' ' : '';
  const parts = [node.callee, ...node.arguments].map(spanOf);
  // An edit within one part, or of a block around the call, left its punctuation as a person wrote it.
  if (parts.some((part) => contains(part, edited)) || edited.start < node.range[0] || edited.end > node.range[1])
    return [];
  const spaced: Record<string, string> = { '(': `(${padding}`, ',': ', ', ')': `${padding})` };
  const edges = [node.callee.range[1], ...node.arguments.flatMap(({ range }) => range), node.range[1]];
  return edges.flatMap((start, index) => {
    const gap = { start, end: edges[index + 1]! };
    const mark = index % 2 === 0 ? /^ *([(,)]) *$/.exec(source.slice(gap))?.[1] : undefined;
    return mark && gap.start <= edited.end && edited.start <= gap.end ? { ...gap, text: spaced[mark]! } : [];
  });
}

/** `if (a) {return x;}` */
function openBlock({ source, style, eol }: TidyContext, block: TSESTree.BlockStatement): Edit[] {
  const { text } = source;
  const { start, end } = spanOf(block);
  const head = spaceBefore(text, start, '');
  const outer = indentAt(text, block.parent.range[0]);
  const inner = outer + style.indent;
  const gap = style.paddedBlocks ? eol + eol : eol;
  const edits = reindent(
    source,
    { start, end: end - 1 },
    startsLine(text, start) ? indentAt(text, start) : outer,
    inner,
  );

  // Comments between the head and the statement move inside the braces, so the brace can follow the head.
  const previous = source.program.tokens.findLast((token) => token.range[1] <= start)!;
  const opening = style.braceOnOwnLine ? `${eol}${outer}{` : ' {';
  if (previous.range[1] === head.start) edits.push({ start: head.start, end: start + 1, text: opening + gap + inner });
  else
    edits.push(
      { start: previous.range[1], end: previous.range[1], text: opening },
      { start, end: start + 1, text: '' },
    );

  const trailing = /^[ \t]*\/\/[^\r\n]*/.exec(text.slice(end, end + 400))?.[0] ?? '';
  const closed = end + trailing.length;
  edits.push({ start: end - 1, end: closed, text: `${trailing}${gap}${outer}}` });
  if (/^\s*else\b/.test(text.slice(closed, closed + 200)))
    edits.push(spaceAfter(text, closed, style.elseOnOwnLine ? eol + outer : ' '));
  return edits;
}

/** The statements of a removed `else` block stay where they were: one level too deep, after a stray blank. */
function alignStatements(context: TidyContext, block: TSESTree.BlockStatement | TSESTree.SwitchCase): Edit[] {
  const { source, edited, eol } = context;
  const { text } = source;
  const statements = block.type === 'SwitchCase' ? block.consequent : block.body;
  const first = statements.findIndex((statement) => statement.range[0] >= edited.start);
  const anchor = statements[first - 1];
  const moved = statements.slice(first).filter((statement) => statement.range[0] <= edited.end);
  const [lead] = moved;
  if (!edited.removesElse || anchor?.type !== 'IfStatement' || !lead || !startsLine(text, anchor.range[0])) return [];

  const indent = indentAt(text, anchor.range[0]);
  const gap = spaceAfter(text, anchor.range[1], '');
  const was = startsLine(text, gap.end) ? indentAt(text, gap.end) : indent;
  const content = { start: gap.end, end: spaceBefore(text, Math.max(edited.end, moved.at(-1)!.range[1]), '').start };
  const tail = spaceAfter(text, content.end, '');
  const lastLine = lineStart(text, tail.end);
  const edits = [
    { ...gap, text: (context.style.paddedBlocks ? eol + eol : eol) + indent },
    ...reindent(source, content, was, indent),
  ];
  if (lastLine <= tail.start || !contains(spanOf(block), tail)) return edits;
  // The empty lines below the old block stay.
  const breaks = text.slice(Math.max(edited.end, tail.start), lastLine).split('\n').length - 1;
  const least = context.style.paddedBlocks ? 2 : 1;
  return [...edits, { start: tail.start, end: lastLine, text: eol.repeat(Math.max(breaks, least)) }];
}

/** Names that were lined up under the first one, before `var` grew into `const`. */
function realignNames({ source, edited, style }: TidyContext, node: TSESTree.VariableDeclaration): Edit[] {
  const [first, second] = node.declarations;
  if (
    node.kind !== 'const' ||
    !second ||
    style.indent.length === 4 ||
    !overlaps(edited, { start: node.range[0], end: first.range[0] })
  )
    return [];
  const aligned = indentAt(source.text, node.range[0]) + ' '.repeat('var '.length);
  return indentAt(source.text, second.range[0]) === aligned
    ? reindent(source, { start: first.range[1], end: node.range[1] }, aligned, `${aligned}  `)
    : [];
}

function tidyNode(context: TidyContext, node: Node): Edit[] {
  if (node.type === 'VariableDeclaration') return realignNames(context, node);
  if (node.type === 'TemplateLiteral') return tidyTemplate(context, node);
  if (node.type === 'CallExpression') return tidyArguments(context, node);
  if (node.type === 'Property' && node.method) return tidyMethod(context, node);
  if (node.type !== 'BlockStatement' && node.type !== 'SwitchCase') return [];
  const wasJustBraced =
    node.type === 'BlockStatement' &&
    node.range[0] === context.edited.start &&
    node.body[0]?.range[0] === node.range[0] + 1;
  if (!wasJustBraced) return contains(spanOf(node), context.edited) ? alignStatements(context, node) : [];
  // A block that is written on one line keeps to that line.
  let around: Node = node.parent;
  while (around.parent && around.type !== 'BlockStatement') around = around.parent;
  return context.source.slice(spanOf(around)).includes('\n')
    ? openBlock(context, node)
    : [
        { start: node.range[0], end: node.range[0] + 1, text: '{ ' },
        { start: node.range[1] - 1, end: node.range[1], text: ' }' },
      ];
}

/** Edits to white space that make what a fixer wrote look like the rest of its file. */
export function tidy(source: Source, fn: Span, written: Written[], style: FileStyle): Edit[] {
  const nodes = written.length > 0 ? nodesIn(smallestNodeAround(source.program, fn)) : [];
  const edits = written
    .flatMap((edited) => {
      const context = { source, edited, style, eol: lineEndAt(source.text, edited.start) };
      const near = { start: edited.start - 1, end: edited.end + 1 };
      return nodes.filter((node) => overlaps(spanOf(node), near)).flatMap((node) => tidyNode(context, node));
    })
    .filter((edit) => source.slice(edit) !== edit.text && contains(fn, narrow(source.text, edit)));
  const clash = (a: Edit, b: Edit): boolean =>
    overlaps(a, b) || (a.start === b.start && a.end === b.end && a.text === b.text);
  return edits.filter((edit, index) => !edits.slice(0, index).some((earlier) => clash(earlier, edit)));
}
