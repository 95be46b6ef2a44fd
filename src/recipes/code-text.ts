import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { isFunction, spanOf, type Node, type Span } from '../syntax/ast.js';
import { applyEdits, shift, type Edit } from '../syntax/edits.js';
import { lineEndAt, type FileStyle } from '../syntax/file-style.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { indentAt, lineAround, lineStart, startsLine } from '../syntax/lines.js';
import type { Source } from '../syntax/source.js';
import { reindent } from '../syntax/tidy.js';

/** A file, and how to write code that looks like the rest of it. */
export interface FileContext {
  source: Source;
  style: FileStyle;
}

export interface RecipeContext extends FileContext {
  finding: Finding;
  /** The smallest node around the finding. */
  node: Node;
  fn: MeasuredFunction;
  threshold: number;
}

/** Edits to offer the judge, best first. A refusal says that no edit could pass, so the model need not try either. */
export type Recipe = (context: RecipeContext) => Edit[][] | Refusal;

export function leaveToAPerson(detail: string): Refusal {
  return refuse('needs-decision', detail, 'Leave this finding to a person.');
}

export function textOf({ source }: FileContext, node: Node): string {
  return source.slice(spanOf(node));
}

export function replace(node: Node, text: string): Edit {
  return { ...spanOf(node), text };
}

export function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

/** A node's text for a line with another indentation. */
export function movedTo({ source }: FileContext, node: Node, indent: string): string {
  const span = spanOf(node);
  const edits = reindent(source, span, indentAt(source.text, span.start), indent);
  return applyEdits(
    source.slice(span),
    edits.map((edit) => shift(edit, -span.start)),
  );
}

export function inParentheses({ style }: FileContext, text: string): string {
  return style.paddedParentheses ? `( ${text} )` : `(${text})`;
}

export function isParenthesised({ source: { text } }: FileContext, { range: [start, end] }: Node): boolean {
  return /\(\s*$/.test(text.slice(Math.max(start - 80, 0), start)) && /^\s*\)/.test(text.slice(end, end + 80));
}

const LOOSE = /^(Conditional|Assignment|Sequence|Yield|ArrowFunction|Logical|Binary|TSAs|TSSatisfies)Expression$/;

/** A node's text as an operand of `operator`, in parentheses where a reader or the parser needs them. */
export function operand(file: FileContext, node: Node, operator: string): string {
  const isLogical = ['&&', '||', '??', '?'].includes(operator);
  const needsNone =
    !LOOSE.test(node.type) ||
    (isLogical && node.type === 'BinaryExpression') ||
    (node.type === 'LogicalExpression' && [node.operator, '?'].includes(operator));
  return needsNone ? textOf(file, node) : inParentheses(file, textOf(file, node));
}

const OPPOSITE: Record<string, string> = { '===': '!==', '!==': '===', '==': '!=', '!=': '==' };

/** The opposite of a condition. `a < b` does not become `a >= b`, which differs for NaN. */
export function negated(file: FileContext, node: Node): string {
  if (node.type === 'UnaryExpression' && node.operator === '!') return textOf(file, node.argument);
  if (node.type !== 'BinaryExpression' || !OPPOSITE[node.operator])
    return `!${file.style.paddedParentheses ? ' ' : ''}${operand(file, node, '!')}`;
  const at = file.source.text.indexOf(node.operator, node.left.range[1]) - node.range[0];
  return applyEdits(textOf(file, node), [
    { start: at, end: at + node.operator.length, text: OPPOSITE[node.operator]! },
  ]);
}

/** One statement may become several only in a list of statements, and on a line of its own. */
export function standsAlone({ source }: FileContext, statement: Node): boolean {
  return (
    ['BlockStatement', 'SwitchCase'].includes(statement.parent?.type ?? '') &&
    startsLine(source.text, statement.range[0])
  );
}

export function fitsOneLine({ source: { text } }: FileContext, at: number, code: string): boolean {
  const longest = Math.max(lineAround(text, at).length, 100);
  return !code.includes('\n') && at - lineStart(text, at) + code.length <= longest;
}

/** Removes a statement with its line, and one of the empty lines around it. */
export function removeLine({ source: { text } }: FileContext, { start, end }: Span): Edit {
  const rest = /^[ \t]*\r?\n/.exec(text.slice(end, end + 80))?.[0];
  if (!rest || !startsLine(text, start)) return { start, end: end + (text[end] === ' ' ? 1 : 0), text: '' };
  const from = lineStart(text, start);
  const follows = /^[ \t]*\r?\n/.exec(text.slice(end + rest.length, end + 160))?.[0] ?? '';
  const isAfterGap = /(\{|\n)[ \t]*\r?\n$/.test(text.slice(Math.max(from - 80, 0), from));
  return { start: from, end: end + rest.length + (isAfterGap ? follows.length : 0), text: '' };
}

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;

export function isInLoop({ parent }: Node): boolean {
  return parent !== undefined && !isFunction(parent) && (LOOP.test(parent.type) || isInLoop(parent));
}

/** A declaration on its own line, above the statement and the comments that belong to it. */
export function declareBefore({ source, style }: FileContext, statement: Node, declaration: string): Edit {
  const { text, program } = source;
  const previous = program.tokens.findLast(({ range }) => range[1] <= statement.range[0])!;
  const comment = program.comments.find(
    ({ range }) => range[0] >= previous.range[1] && range[1] <= statement.range[0] && startsLine(text, range[0]),
  );
  const start = (comment ?? statement).range[0];
  const after = startsLine(text, start) ? `${style.semicolon}${lineEndAt(text, start)}${indentAt(text, start)}` : '; ';
  return insert(start, declaration + after);
}

/** Writes statements at one place of a file. */
export class Layout {
  readonly eol: string;
  readonly inner: string;
  /** Between two statements. */
  readonly next: string;

  constructor(
    private readonly file: FileContext,
    private readonly at: number,
    readonly indent = indentAt(file.source.text, at),
  ) {
    this.eol = lineEndAt(file.source.text, at);
    this.inner = indent + file.style.indent;
    this.next = this.eol + indent;
  }

  get deeper(): Layout {
    return new Layout(this.file, this.at, this.inner);
  }

  /** Between a block and the statement beside it. */
  get gap(): string {
    return (this.file.style.paddedBlocks ? this.eol : '') + this.next;
  }

  block(content: string): string {
    const opening = this.file.style.braceOnOwnLine ? `${this.next}{` : ' {';
    return `${opening}${this.gap}${this.file.style.indent}${content}${this.gap}}`;
  }

  if(test: string, content: string): string {
    return `if ${inParentheses(this.file, test)}${this.block(content)}`;
  }

  get else(): string {
    return `${this.file.style.elseOnOwnLine ? this.next : ' '}else`;
  }
}
