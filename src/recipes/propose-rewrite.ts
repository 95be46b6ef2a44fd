import type { TSESTree } from '@typescript-eslint/types';
import { editsIn, type ChangeSet, type FileState } from '../changes/change-set.js';
import { ASYNC } from '../kinds/async/kind.js';
import { BODY } from '../kinds/body/kind.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { spanOf, type Span } from '../syntax/ast.js';
import { applyEdits, editsBetween, shift, type Edit } from '../syntax/edits.js';
import { lineEndAt } from '../syntax/file-style.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { topLevelVariables } from '../syntax/scope.js';
import { Source, tryParse } from '../syntax/source.js';
import { codeTokens } from '../syntax/type-syntax.js';
import { changeOf } from './propose-across-files.js';
import { replaceFunction } from './replace-function.js';

const TYPE_IMPORT = /\s*import\s+type\s*\{([^}]*)\}\s*from\s*(['"][^'"\n]+['"]);?/gy;
/** A shebang, and comments that an empty line sets apart from the first statement. */
const HEADER = /^(#!.*\r?\n)?(\r?\n)*(((\/\/.*|\/\*(?:(?!\*\/)[^])*\*\/)\r?\n)+(\r?\n)+)?/;

/** One edit from the first changed word to the last, so that no new type is pieced together from an old one's words. */
function editOfGap(before: Source, was: Span, after: Source, is: Span): Edit[] {
  const [old, text] = [before.slice(was), after.slice(is)];
  const words = editsBetween(old, text);
  if (words.length === 0) return [];
  const [{ start }, { end }] = [words[0]!, words.at(-1)!];
  return [shift({ start, end, text: text.slice(start, text.length - (old.length - end)) }, was.start)];
}

/** The edits between the tokens of running code. Nothing, if those differ by more than a dropped `async`. */
function editsBesideCode(before: Source, after: Source): { edits: Edit[]; dropsAsync: boolean } | undefined {
  const [was, is] = [codeTokens(before), codeTokens(after)];
  const valueOf = (token?: TSESTree.Token): string | undefined =>
    token?.type === 'String' ? token.value.slice(1, -1) : token?.value;
  const edits: Edit[] = [];
  let [next, from, to] = [0, 0, 0];
  for (const token of was) {
    const other = is[next];
    if (!other || valueOf(other) !== valueOf(token)) {
      if (token.value === 'async') continue;
      return undefined;
    }
    edits.push(...editOfGap(before, { start: from, end: token.range[0] }, after, { start: to, end: other.range[0] }));
    [next, from, to] = [next + 1, token.range[1], other.range[1]];
  }
  if (next < is.length) return undefined;
  edits.push(...editOfGap(before, { start: from, end: before.text.length }, after, { start: to, end: Infinity }));
  return { edits, dropsAsync: was.length > is.length };
}

/** Adds names to the file's `import type` of a module, or else a new line below its imports and directives. */
function addTypeImport({ source, style }: FileState, names: string[], specifier: string): Edit {
  const { text, program } = source;
  const imports = program.body.filter((node) => node.type === 'ImportDeclaration');
  const sibling = imports
    .find(({ importKind, source: { value } }) => importKind === 'type' && value === specifier)
    ?.specifiers.findLast(({ type }) => type === 'ImportSpecifier');
  if (sibling) return { start: sibling.range[1], end: sibling.range[1], text: `, ${names.join(', ')}` };
  const quote = imports[0]?.source.raw[0] ?? "'";
  const line = `import type { ${names.join(', ')} } from ${quote}${specifier}${quote}${style.semicolon}`;
  const above = imports.at(-1) ?? program.body.findLast((node) => 'directive' in node && node.directive);
  const { start: top } = source.scripts[0]!;
  const lineEnd = lineEndAt(text, top);
  const start = above ? text.indexOf('\n', spanOf(above).end) + 1 : top + HEADER.exec(text.slice(top))![0].length;
  return { start, end: start, text: line + lineEnd.repeat(imports.length > 0 || above ? 1 : 2) };
}

/** The change set for an editor's new version of a function, which `import type` lines may precede. Its edits decide its kind. */
export function proposeRewrite(
  state: FileState,
  fn: MeasuredFunction,
  code: string,
): Pick<ChangeSet, 'kind' | 'edits'> | Refusal {
  const { source } = state;
  const lines = [...code.matchAll(TYPE_IMPORT)];
  const rest = code.slice(lines.reduce((length, [line]) => length + line.length, 0));
  const whole = replaceFunction(source, fn, rest);
  const declared = new Set(topLevelVariables(source).map(({ name }) => name));
  const used = new Set(rest.match(/[\w$]+/g));
  const imports = lines.flatMap(([, list, specifier]) => {
    const isNeeded = (local = ''): boolean => used.has(local) && !declared.has(local);
    const names = list!.split(',').flatMap((name) => (isNeeded(name.match(/[\w$]+/g)?.at(-1)) ? name.trim() : []));
    return names.length > 0 ? addTypeImport(state, names, specifier!.slice(1, -1)) : [];
  });

  const after = tryParse(source.file, applyEdits(source.text, whole));
  const beside = after instanceof Source ? editsBesideCode(source, after) : undefined;
  if (beside?.dropsAsync) return { kind: ASYNC, edits: editsIn(source.file, beside.edits) };
  const change = beside && changeOf(state, [...imports, ...beside.edits]);
  if (change && !change.kind.isInOneFunction) return change;
  return imports.length > 0 && after instanceof Source
    ? refuse(
        'unsafe-edit',
        'Only an edit that changes nothing but types may add an import.',
        'Change the types in one call, and the running code in another.',
      )
    : { kind: BODY, edits: editsIn(source.file, whole) };
}
