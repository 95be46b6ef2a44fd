import { isDeepStrictEqual } from 'node:util';
import type TS from 'typescript';
import { applyEdits, type Edit } from '../../syntax/edits.js';
import { isInIsolatedBody, resultOfIsolatedBody } from '../isolated-bodies.js';
import { hasModifier, identifiersNamed, importedNames, visit } from '../nodes.js';
import { ts } from '../typescript.js';

/** The top-level statements of a file that a change touches, before and after it. */
export interface TouchedStatements {
  was: TS.Statement[];
  is: TS.Statement[];
}

/** Comments that act on the whole file, or that only a check of the whole file finds to be needless. */
const DIRECTIVES = /@ts-(expect-error|nocheck)|@jsx/;

/** All that other statements can learn from a statement: its text without the bodies that decide no type. */
function outlineOf(statement: TS.Statement): string {
  const offset = statement.getStart();
  const edits: Edit[] = [];
  visit(statement, (node) => {
    const result = resultOfIsolatedBody(node);
    if (result) edits.push({ start: node.pos - offset, end: node.end - offset, text: `{${result}}` });
    return !result;
  });
  return applyEdits(statement.getText(), edits);
}

/** An assignment, a `push` or a function that is called at once can narrow a type for the statements below. */
function mayNarrow(statement: TS.VariableStatement): boolean {
  let found = false;
  visit(statement, (node) => {
    found ||=
      ts.isBinaryExpression(node) ||
      ts.isPrefixUnaryExpression(node) ||
      ts.isPostfixUnaryExpression(node) ||
      (ts.isCallExpression(node) && !ts.isIdentifier(node.expression));
    return !ts.isFunctionLike(node);
  });
  return found;
}

/** The names that a statement declares, each with a text that says what it stands for. Nothing, if it does more. */
function declarationsOf(statement: TS.Statement): [name: string, meaning: string][] | undefined {
  if (ts.isImportDeclaration(statement)) {
    const from = `${statement.moduleSpecifier.getText()} ${statement.attributes?.getText()}`;
    return importedNames(statement).map(({ text, parent }) => {
      const imported = ts.isImportSpecifier(parent) ? parent.getText() : parent.kind;
      return [text, `${from} ${imported} ${statement.importClause?.isTypeOnly}`];
    });
  }
  if (ts.isVariableStatement(statement) && mayNarrow(statement)) return undefined;
  const declarations = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations
    : ts.isFunctionDeclaration(statement) ||
        ts.isInterfaceDeclaration(statement) ||
        ts.isTypeAliasDeclaration(statement)
      ? [statement]
      : undefined;
  return declarations?.every(
    (node) => node.name && ts.isIdentifier(node.name) && !hasModifier(node, ts.ModifierFlags.Export),
  )
    ? declarations.map((node) => [node.name!.getText(), outlineOf(statement)])
    : undefined;
}

/** The names whose meaning differs between two lists of statements. Nothing, if a statement does more than declare. */
function reboundNames(gone: TS.Statement[], added: TS.Statement[]): string[] | undefined {
  const [was, is] = [gone, added].map((statements) => statements.map(declarationsOf));
  if ([...was!, ...is!].includes(undefined)) return undefined;
  const [old, fresh] = [was!, is!].map((lists) => lists.flatMap((list) => list!).map((pair) => pair.join(' ')));
  return [...old!.filter((pair) => !fresh!.includes(pair)), ...fresh!.filter((pair) => !old!.includes(pair))].map(
    (pair) => pair.split(' ')[0]!,
  );
}

/** The names that JSX uses without writing them. */
function namesBehindJsx(file: TS.SourceFile, options: TS.CompilerOptions): string[] {
  if (file.languageVariant !== ts.LanguageVariant.JSX) return [];
  const { jsxFactory, jsxFragmentFactory, reactNamespace } = options;
  return ['React', jsxFactory, jsxFragmentFactory, reactNamespace].flatMap((name) => name?.split('.')[0] ?? []);
}

function isPropertyName(node: TS.Node): boolean {
  const { parent } = node;
  return (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name === node;
}

/** Those of some statements that have no equal among the others. */
function without(
  statements: readonly TS.Statement[],
  others: readonly TS.Statement[],
  keyOf: (node: TS.Statement) => string,
): TS.Statement[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return statements.filter((node) => counts.set(keyOf(node), (counts.get(keyOf(node)) ?? 0) - 1).get(keyOf(node))! < 0);
}

/**
 * The statements that a change touches, where it cannot matter to any other: it lies in bodies that decide no type, or adds
 * and removes names that only those use. A component's template, the costliest part to check, is mostly among the others.
 * Nothing, where the whole file must be checked.
 */
export function touchedStatements(
  before: TS.SourceFile,
  after: TS.SourceFile,
  options: TS.CompilerOptions,
): TouchedStatements | undefined {
  const isPlainModule = (file: TS.SourceFile): boolean =>
    ts.isExternalModule(file) && !(file.flags & ts.NodeFlags.JavaScriptFile) && !DIRECTIVES.test(file.text);
  // The compiler looks for unused names only in a whole file.
  if (options.noUnusedLocals || options.noUnusedParameters || ![before, after].every(isPlainModule)) return undefined;

  // With the comments above it, since one of them may be `@ts-ignore`.
  const textOf = (node: TS.Statement): string => node.getFullText().trim();
  const was = without(before.statements, after.statements, textOf);
  const is = without(after.statements, before.statements, textOf);
  const [gone, added] = [without(was, is, outlineOf), without(is, was, outlineOf)];
  const order = ({ statements }: TS.SourceFile, touched: TS.Statement[], others: TS.Statement[]): string[] =>
    statements
      .filter((node) => !others.includes(node) && !ts.isImportDeclaration(node))
      .map((node) => (touched.includes(node) ? outlineOf(node) : textOf(node)));
  const names = isDeepStrictEqual(order(before, was, gone), order(after, is, added))
    ? reboundNames(gone, added)
    : undefined;
  if (!names || namesBehindJsx(after, options).some((name) => names.includes(name))) return undefined;

  const isCovered = (use: TS.Node): boolean => {
    const statement = ts.findAncestor(use, ({ parent }) => parent === after) as TS.Statement;
    return added.includes(statement) || (is.includes(statement) && isInIsolatedBody(use));
  };
  const uses = names.flatMap((name) => identifiersNamed(after, name)).filter((use) => !isPropertyName(use));
  return uses.every(isCovered) ? { was, is } : undefined;
}
