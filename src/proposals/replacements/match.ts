import type { SgNode } from '@ast-grep/napi';
import { isComponent } from '../../frameworks/file-types.js';
import { scriptsOf } from '../../frameworks/vue-blocks.js';
import type { FileContext } from '../../recipes/code-text.js';
import type { Replacement } from '../../result/proposal.js';
import { contains, overlaps, type Span } from '../../syntax/ast.js';
import { applyEdits, editsBetween, shift, type Edit } from '../../syntax/edits.js';
import { lineEndAt } from '../../syntax/file-style.js';
import { indentAt } from '../../syntax/lines.js';
import { HOLE, rangeOf, roughMatches, treeOf } from '../../syntax/patterns.js';
import type { Source } from '../../syntax/source.js';
import { usesOfImport } from './import-uses.js';

/** These need parentheses as an operand. */
const LOOSE =
  /^(binary|ternary|assignment|augmented_assignment|sequence|yield|as|satisfies|await|unary)_expression$|^arrow_function$/;
const TAKES_OPERANDS =
  /^(binary|unary|update|await|as|satisfies|non_null|member|subscript|call|new|ternary)_expression$/;

const trees = new WeakMap<Source, Map<string, SgNode[]>>();

function matchesIn(source: Source, pattern: string): SgNode[] {
  const known = trees.get(source) ?? trees.set(source, new Map()).get(source)!;
  if (!known.has(''))
    known.set('', [treeOf(isComponent(source.file) ? scriptsOf(source.text).code : source.text, source.language)]);
  return known.get(pattern) ?? known.set(pattern, roughMatches(known.get('')![0]!, pattern)).get(pattern)!;
}

/** Whether a value of this kind would be read in another way in the place of `slot`, without parentheses. */
function needsParentheses(value: SgNode, slot: SgNode): boolean {
  const parent = slot.parent();
  const [kind, around] = [String(value.kind()), String(parent?.kind())];
  if (around === 'arrow_function') return kind === 'object';
  if (!LOOSE.test(kind) || !TAKES_OPERANDS.test(around)) return false;
  const isFirst = parent!.child(0)!.id() === slot.id();
  if (around === 'subscript_expression' && !isFirst) return false;
  if (around === 'ternary_expression') return isFirst && !/^(binary|unary|await|as)_/.test(kind);
  if (around !== 'binary_expression') return true;
  const isLogical = (node: SgNode): boolean => /^(&&|\|\||\?\?)$/.test(node.field('operator')!.text());
  return !/^(unary|await)_/.test(kind) && !(kind === around && isLogical(parent!) && !isLogical(value));
}

/** A template with the matched code in its holes, comments included. `adapt` is for the template's own text. */
function filled(template: string, match: SgNode, text: string, adapt: (own: string) => string, wraps: boolean): string {
  const slots = wraps ? treeOf(template).findAll({ rule: { kind: 'identifier' } }) : [];
  let [result, copied] = ['', 0];
  for (const { 0: hole, index } of template.matchAll(HOLE)) {
    const name = hole.replace(/^\$+/, '');
    const nodes = hole.startsWith('$$$') ? match.getMultipleMatches(name) : [match.getMatch(name) ?? []].flat();
    result += adapt(template.slice(copied, index));
    copied = index + hole.length;
    if (nodes.length === 0) {
      // An empty list takes its separator with it.
      const following = /^,\s*/.exec(template.slice(copied))?.[0];
      if (following) copied += following.length;
      else result = result.replace(/,?\s*$/, '');
      continue;
    }
    const [first, last] = [nodes[0]!, nodes.findLast((node) => node.text() !== ',') ?? nodes[0]!];
    // The white space between an element's tags is no node.
    const isContent =
      hole.startsWith('$$$') && first.prev()?.is('jsx_opening_element') && last.next()?.is('jsx_closing_element');
    const value = isContent
      ? text.slice(rangeOf(first.prev()!).end, rangeOf(last.next()!).start)
      : text.slice(rangeOf(first).start, rangeOf(last).end);
    const slot = slots.find((node) => rangeOf(node).start === index);
    result += slot && nodes.length === 1 && needsParentheses(first, slot) ? `(${value})` : value;
  }
  return result + adapt(template.slice(copied));
}

/** Without what differs between two spellings of the same code. */
export function bare(code: string): string {
  return code.replace(/\/\*[^]*?\*\/|(?<=\s)\/\/.*|[\s,;]/g, '').replaceAll('"', "'");
}

/** A template whose strings have the file's quotes. Those of JSX attributes stay. */
export function withQuotes(template: string, quote: string): string {
  const edits = treeOf(template)
    .findAll({ rule: { kind: 'string' } })
    .filter((node) => !node.parent()?.is('jsx_attribute') && !/['"\\]/.test(node.text().slice(1, -1)))
    .map((node) => ({ ...rangeOf(node), text: quote + node.text().slice(1, -1) + quote }));
  return applyEdits(template, edits);
}

export function quoteOf({ program }: Source): string {
  const strings = program.tokens.filter(({ type }) => type === 'String');
  return strings.filter(({ value }) => value.startsWith('"')).length > strings.length / 2 ? '"' : "'";
}

function byPattern({ source, style }: FileContext, site: Span, pattern: string, rewrite: string): Edit[] {
  const { text } = source;
  // ast-grep lets a pattern match code that has more, such as an `else` or an `async`, which the rewrite would lose.
  const isExact = (node: SgNode): boolean => bare(filled(pattern, node, text, String, false)) === bare(node.text());
  const near = matchesIn(source, pattern).filter(
    (node) => overlaps(rangeOf(node), { ...site, end: Math.max(site.end, site.start + 1) }) && isExact(node),
  );
  const match = near.findLast((node) => contains(rangeOf(node), site) && node.isNamed()) ?? near[0];
  if (!match) return [];

  const { start, end } = rangeOf(match);
  const lineBreak = lineEndAt(text, start) + indentAt(text, start);
  const template = withQuotes(rewrite.replace(/;$/, ''), quoteOf(source));
  let written = filled(template, match, text, (own) => own.replace(/\r?\n/g, lineBreak), true);
  const value = treeOf(written).child(0)?.child(0);
  const isSameOperation =
    value?.kind() === match.kind() && value.field('operator')?.text() === match.field('operator')?.text();
  if (value && !isSameOperation && needsParentheses(value, match)) written = `(${written})`;
  if (written && (match.text().endsWith(';') || (rewrite.endsWith(';') && style.semicolon && text[end] !== ';')))
    written += ';';
  return editsBetween(match.text(), written).map((edit) => shift(edit, start));
}

/** Every whole occurrence within the flagged code, so that `text-xs` is not found in `text-xsmall`. */
function byText({ source }: FileContext, site: Span, piece: string, rewrite: string): Edit[] {
  const edits: Edit[] = [];
  const joins = (a = '', b = ''): boolean => /^[\w$]{2}$/.test(a + b);
  const { text } = source;
  for (
    let start = text.indexOf(piece, site.start);
    start >= 0 && start + piece.length <= site.end;
    start = text.indexOf(piece, start + piece.length)
  ) {
    const end = start + piece.length;
    const isDone = rewrite.includes(piece) && text.startsWith(rewrite, start - rewrite.indexOf(piece));
    if (!isDone && !joins(text[start - 1], piece[0]) && !joins(piece.at(-1), text[end]))
      edits.push({ start, end, text: rewrite });
  }
  return edits;
}

/**
 * The edits that a replacement makes at a site, without its imports. Empty where it does not match.
 * A flagged import goes when its uses do, so a replacement that is not about the statement applies to those.
 */
export function editsOfReplacement(file: FileContext, site: Span, replacement: Replacement): Edit[] {
  const { pattern, text, rewrite } = replacement;
  const editsAt = (span: Span): Edit[] =>
    pattern === undefined ? byText(file, span, text!, rewrite) : byPattern(file, span, pattern, rewrite);
  const isAboutUses = pattern === undefined ? replacement.import !== undefined : !pattern.startsWith('import ');
  const uses = isAboutUses ? usesOfImport(file.source, site) : [];
  if (uses.length === 0) return editsAt(site);
  const edits = uses.flatMap(editsAt);
  // An element's two tags give the same edits.
  return edits.filter(
    (edit, at) => !edits.slice(0, at).some((other) => other.start === edit.start || overlaps(other, edit)),
  );
}
