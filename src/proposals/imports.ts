import path from 'node:path';
import type { Scope } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import type { FileState } from '../changes/change-set.js';
import { insert, leaveToAPerson, type FileContext } from '../recipes/code-text.js';
import { isMentioned, removableNode, removeDeclarations } from '../recipes/unused-declarations.js';
import type { Refusal } from '../result/reasons.js';
import { contains, spanOf, type Span } from '../syntax/ast.js';
import { headerOf } from '../syntax/comments.js';
import type { Edit } from '../syntax/edits.js';
import { lineEndAt } from '../syntax/file-style.js';
import { topLevelVariables } from '../syntax/scope.js';
import { Source } from '../syntax/source.js';
import { quoteOf } from './replacements/match.js';

type Declaration = TSESTree.ImportDeclaration;

export function importsOf({ program }: Source): Declaration[] {
  return program.body.filter((node) => node.type === 'ImportDeclaration');
}

/** A path from the repo's root as a file has to write it. */
function specifierIn(file: string, specifier: string): string {
  if (!specifier.startsWith('.')) return specifier;
  const relative = path.posix.relative(path.posix.dirname(file), specifier);
  return relative.startsWith('.') ? relative : `./${relative}`;
}

/** The opposite: a file's relative path, from the repo's root. */
export function specifierFromRoot(file: string, specifier: string): string {
  return specifier.startsWith('.') ? `./${path.posix.join(path.posix.dirname(file), specifier)}` : specifier;
}

function withoutExtension(specifier: string): string {
  return specifier.replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, '').replace(/^node:/, '');
}

/** An import statement for some of the names that `declaration` imports. */
export function importStatement(
  source: Source,
  declaration: Declaration,
  specifiers: TSESTree.ImportClause[],
  from: string,
): string {
  const texts = (isNamed: boolean): string[] =>
    specifiers.filter(({ type }) => (type === 'ImportSpecifier') === isNamed).map((node) => source.slice(spanOf(node)));
  const names = [...texts(false), ...(texts(true).length > 0 ? [`{ ${texts(true).join(', ')} }`] : [])];
  return `import ${declaration.importKind === 'type' ? 'type ' : ''}${names.join(', ')} from ${from}`;
}

function newLine({ source, style }: FileContext, statement: string, isRelative: boolean): Edit {
  const { text, program, scripts } = source;
  const imports = importsOf(source);
  const alike = imports.findLast(
    (node) => node.specifiers.length > 0 && node.source.value.startsWith('.') === isRelative,
  );
  const above = alike ?? imports.at(-1) ?? program.body.findLast((node) => 'directive' in node && node.directive);
  const line = statement + (above ? (text[above.range[1] - 1] === ';' ? ';' : '') : style.semicolon);
  const lineEnd = lineEndAt(text, scripts[0]!.start);
  if (above) return insert(above.range[1] + /.*/.exec(text.slice(above.range[1]))![0].length, lineEnd + line);
  const header = headerOf(source).at(-1)?.range[1] ?? scripts[0]!.start + (/^#!.*/.exec(text)?.[0].length ?? 0);
  return header > 0 ? insert(header, lineEnd + line + lineEnd) : insert(0, line + lineEnd + lineEnd);
}

/** The edits that give a file these imports. It is refused if the file has one of the names for something else. */
export function addImports(file: FileContext, statements: string, site: Span): Edit[] | Refusal {
  const { source } = file;
  const given = new Source('imports.ts', statements);
  const edits: Edit[] = [];
  for (const declaration of importsOf(given)) {
    const from = specifierIn(source.file, declaration.source.value);
    const same = importsOf(source).filter((node) => withoutExtension(node.source.value) === withoutExtension(from));
    const has = (name: string): boolean =>
      same.some(({ specifiers }) => specifiers.some(({ local }) => local.name === name));
    const isDeclaredAt = (name: string, scopes: Scope[]): boolean =>
      scopes.some((scope) => scope.set.get(name)?.defs.length && contains(spanOf(scope.block), site));
    const taken = declaration.specifiers.find(({ local: { name } }) =>
      isDeclaredAt(
        name,
        source.scopes.scopes.filter(({ type }) => type !== 'module' || !has(name)),
      ),
    );
    if (taken) return leaveToAPerson(`The file uses the name ${taken.local.name} for something else.`);

    const missing = declaration.specifiers.filter(({ local }) => !has(local.name));
    if (missing.length === 0) continue;
    if (
      importsOf(source).length === 0 &&
      (source.file.endsWith('.cjs') || /\brequire\(|\bmodule\.exports\b/.test(source.text))
    )
      return leaveToAPerson('The file is CommonJS, so it cannot take an import.');
    const last = same
      .find(({ importKind = 'value' }) => importKind === declaration.importKind)
      ?.specifiers.findLast(({ type }) => type === 'ImportSpecifier');
    const quote = quoteOf(source);
    edits.push(
      last && missing.every(({ type }) => type === 'ImportSpecifier')
        ? insert(last.range[1], missing.map((node) => `, ${given.slice(spanOf(node))}`).join(''))
        : newLine(file, importStatement(given, declaration, missing, quote + from + quote), from.startsWith('.')),
    );
  }
  return edits;
}

/** Removes the imports that were used before some edits, and are not now. */
export function removeOrphanedImports(before: FileState, after: Source): Edit[] {
  const used = new Set(
    topLevelVariables(before.source).flatMap(({ name, references }) => (references.length > 0 ? name : [])),
  );
  const orphans = topLevelVariables(after).flatMap((variable) => {
    const node =
      variable.defs[0]?.type === 'ImportBinding' && variable.references.length === 0 && removableNode(variable);
    return node && used.has(variable.name) && !isMentioned(after, variable.name, [spanOf(node)]) ? node : [];
  });
  return orphans.length > 0 ? removeDeclarations({ ...before, source: after }, orphans, [], true) : [];
}
