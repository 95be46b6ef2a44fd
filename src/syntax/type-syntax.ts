import type { TSESTree } from '@typescript-eslint/types';
import { contains, overlaps, spanOf, walk, type Node, type Span } from './ast.js';
import { applyEdits, type Edit } from './edits.js';
import { Source, tryParse } from './source.js';

const ONLY_TYPES =
  /^TS(TypeAnnotation|TypeParameter(Declaration|Instantiation)|TypeAliasDeclaration|InterfaceDeclaration|DeclareFunction|ClassImplements|IndexSignature)$/;
/** Tokens that a change to types may add or remove beside the type itself. */
const BESIDE_TYPES = /^([(),;]|readonly|public|private|protected|override|type)$/;
const WRITES_TYPES = /^\)?:|^<|\b(as|satisfies|readonly|public|private|protected|override|type)\b/;

function isImport(node: Node): boolean {
  return node.type === 'ImportDeclaration' || (/^Export/.test(node.type) && 'source' in node && node.source !== null);
}

/** The parts of a file that the compiler erases. */
function typeSpans({ program }: Source): Span[] {
  const spans: Span[] = [];
  walk(program, (node) => {
    const inner = node.type === 'ExportNamedDeclaration' ? (node.declaration ?? node) : node;
    if (ONLY_TYPES.test(inner.type)) return !spans.push(spanOf(node));
    if (/^TS(As|Satisfies|NonNull)Expression$/.test(node.type) && 'expression' in node)
      spans.push({ start: (node.expression as Node).range[1], end: node.range[1] });
    if (node.type === 'TSTypeAssertion') spans.push({ start: node.range[0], end: node.expression.range[0] });
    return true;
  });
  return spans;
}

/** The tokens that no change to types adds or removes. */
export function codeTokens(source: Source): TSESTree.Token[] {
  const types = typeSpans(source);
  return source.program.tokens.filter(
    (token) => !BESIDE_TYPES.test(token.value) && !types.some((span) => contains(span, spanOf(token))),
  );
}

/** A file's tokens as three texts, without regard to layout and quotes. */
function tokensByPart(source: Source): Record<'imports' | 'types' | 'code', string> {
  const imports = source.program.body.filter(isImport).map(spanOf);
  const types = typeSpans(source);
  const parts = { imports: '', types: '', code: '' };
  for (const token of source.program.tokens) {
    const span = spanOf(token);
    const isIn = (spans: Span[]): boolean => spans.some((other) => contains(other, span));
    const part = isIn(imports) ? 'imports' : isIn(types) || BESIDE_TYPES.test(token.value) ? 'types' : 'code';
    // Where an import stands among the code is part of it.
    if (part === 'imports' && token.type === 'String') parts.imports += parts.code.length;
    if (!/^[(),;]$/.test(token.value))
      parts[part] += ` ${token.type === 'String' ? token.value.slice(1, -1) : token.value}`;
  }
  return parts;
}

/** Which part of a file some edits change, going by its syntax. The compiler then confirms it. Layout counts as code. */
export function partChangedBy(source: Source, edits: Edit[]): 'imports' | 'types' | 'code' {
  const spans = [...source.program.body.filter(isImport).map(spanOf), ...(source.isTyped ? typeSpans(source) : [])];
  const isNear = (edit: Edit): boolean =>
    spans.some(({ start, end }) =>
      overlaps({ start: start - 1, end: end + 1 }, { start: edit.start, end: edit.end + 1 }),
    ) ||
    (source.isTyped && WRITES_TYPES.test(edit.text));
  const after = edits.some(isNear) ? tryParse(source.file, applyEdits(source.text, edits)) : undefined;
  if (!(after instanceof Source)) return 'code';
  const [was, is] = [tokensByPart(source), tokensByPart(after)];
  if (was.code !== is.code) return 'code';
  if (was.types !== is.types) return 'types';
  return was.imports === is.imports ? 'code' : 'imports';
}
