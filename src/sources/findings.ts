import type { Anchor, Finding, FindingId, TextFix } from '../result/finding.js';
import { isFunction, smallestNodeAround, spanOf, walk, type Node, type Span } from '../syntax/ast.js';
import { narrow, type Edit } from '../syntax/edits.js';
import { isEditable, type MeasuredFunction } from '../syntax/functions.js';
import { lineAround, offsetFinder } from '../syntax/lines.js';
import type { Source } from '../syntax/source.js';
import { shortHash } from '../system/hash.js';
import { placeDescriber } from './anchors.js';
import type { LintMessage } from './source.js';

const WORD = /[\p{L}\p{N}_$]+/gu;
// Fixers bring these in without changing what the code is about.
const FILLER = new Set(['undefined', 'Boolean', 'Number', 'String']);
const CONTAINERS = new Set<string>(['Program', 'BlockStatement', 'ClassBody']);
const WORDS_IN_ID = 8;
const ABOUT_NAMES = /unused-vars|shadow|redeclare|camelcase|naming|underscore|abbreviations|\bid-/;

function textOfLeaf(node: Node): string {
  if (node.type === 'Identifier' || node.type === 'PrivateIdentifier' || node.type === 'JSXIdentifier')
    return node.name;
  if (node.type === 'Literal') return String(node.value);
  return node.type === 'TemplateElement' ? (node.value.cooked ?? '') : '';
}

/**
 * The flagged text, cut down to its first names and literals. Those outlast the other fixes to the same
 * code (braces, `let`, a template), so that a declined finding keeps its id when they land.
 */
function flaggedWords(text: string, source: Source | undefined, span: Span): string[] {
  const node = source && smallestNodeAround(source.program, span);
  const leaves: [number, string][] = [];
  if (node && (!CONTAINERS.has(node.type) || node.range[0] === span.start)) {
    walk(node, (inner) => {
      leaves.push([inner.range[0], textOfLeaf(inner)]);
      return !(isFunction(inner.parent) && inner.parent.body === inner && inner !== node);
    });
  } else {
    leaves.push([0, lineAround(text, span.start)]);
  }
  const words = leaves.sort(([a], [b]) => a - b).flatMap(([, leaf]) => leaf.match(WORD) ?? []);
  return [...new Set(words)].filter((word) => !FILLER.has(word)).slice(0, WORDS_IN_ID);
}

function ownerOf(source: Source, start: number, ruleId: string): MeasuredFunction | undefined {
  const around = source.measuredAround({ start, end: start + 1 }).filter(isEditable);
  if (!ABOUT_NAMES.test(ruleId)) return around.at(-1);
  // A declared function's name is a variable of the code around it.
  return around.findLast(
    ({ node }) => !(node.type === 'FunctionDeclaration' && node.id && spanOf(node.id).start === start),
  );
}

/** Gives each message its place, its function and its id. Without a `source`, every one is outside any function. */
export function identifyFindings(
  file: string,
  text: string,
  source: Source | undefined,
  messages: LintMessage[],
): Finding[] {
  const offsetOf = offsetFinder(text);
  const describePlace = source && placeDescriber(source);
  const occurrences = new Map<string, number>();
  const nextId = (key: unknown[]): string => {
    const occurrence = occurrences.get(key.join('\0')) ?? 0;
    occurrences.set(key.join('\0'), occurrence + 1);
    return shortHash([...key, occurrence]);
  };
  return messages.map(({ endLine, endColumn, ...message }) => {
    const start = offsetOf(message.line, message.column);
    const end = Math.max(start, offsetOf(endLine ?? message.line, endColumn ?? message.column));
    const fn = source && ownerOf(source, start, message.ruleId);
    const id = nextId([file, fn?.path ?? '', message.ruleId, flaggedWords(text, source, { start, end }).join(' ')]);
    const anchor = describePlace ? nextId(['anchor', file, message.ruleId, ...describePlace({ start, end })]) : id;
    const place = { file, start, end, function: fn?.id ?? null, complexity: fn?.complexity ?? null };
    return { ...message, ...place, id: id as FindingId, anchor: anchor as Anchor };
  });
}

/** The part of one of ESLint's fixes or suggestions that changes anything. */
export function editOfFixer(text: string, { range: [start, end], text: written }: TextFix): Edit {
  return narrow(text, { start, end, text: written });
}
