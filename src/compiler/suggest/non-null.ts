import type TS from 'typescript';
import type { Assumption } from '../../result/proposal.js';
import { lineEndAt } from '../../syntax/file-style.js';
import { indentAt, startsLine } from '../../syntax/lines.js';
import { descendants, hasBody, hasModifier, identifiersNamed } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import { isAny, isNullish, isPrimitive, isUnknown, membersOf } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';

const SENTENCE = 'A missing value still fails the test, but at this check and not where the value is used.';
const ASSERTS: Assumption = {
  code: 'assert',
  effect: 'changes',
  title: 'In tests, assert a value in place of `!`',
  sentence: SENTENCE,
};

const helpers = new WeakMap<TypedProgram, TS.FunctionDeclaration[]>();

/** The repo's functions like `function must<T>(value: T | undefined): T`, which throw where the value is missing. */
function helpersIn(program: TypedProgram): TS.FunctionDeclaration[] {
  const isHelper = ({ typeParameters, parameters, type, body }: TS.FunctionDeclaration): boolean => {
    const [name, given] = [typeParameters?.[0]?.name.text, parameters[0]?.type?.getText() ?? ''];
    const returned = type?.getText();
    return (
      (returned === `NonNullable<${name}>`
        ? given.startsWith(name!)
        : returned === name && given.startsWith(`${name} | `) && given.includes('undefined')) &&
      parameters.slice(1).every((other) => other.questionToken ?? other.initializer) &&
      descendants(body!, ts.isThrowStatement).length > 0
    );
  };
  if (!helpers.has(program))
    helpers.set(
      program,
      program.ownFiles
        .flatMap(({ statements }) => statements.filter(ts.isFunctionDeclaration))
        .filter((fn) => fn.name && fn.body && fn.typeParameters && !program.isIgnored(fn) && isHelper(fn)),
    );
  return helpers.get(program)!;
}

function withHelper(program: TypedProgram, node: TS.NonNullExpression): Suggestion[] {
  const file = node.getSourceFile();
  const all = helpersIn(program);
  // Importing from another test would run its tests again.
  const helper =
    all.find((fn) => fn.parent === file) ??
    all.find((fn) => hasModifier(fn, ts.ModifierFlags.Export) && !/\.(test|spec)\./.test(program.nameOf(fn)));
  if (
    !helper ||
    ts.isOptionalChain(node) ||
    (helper.pos <= node.pos && node.end <= helper.end && helper.parent === file)
  )
    return [];
  const name = helper.name!.text;
  const isKnown = identifiersNamed(file, name).some((other) => program.symbolOf(other)?.valueDeclaration === helper);
  const extension =
    /from ['"]\.[^'"]*(\.[jt]s)['"]/.exec(file.text)?.[1] ??
    (program.config.options.moduleResolution === ts.ModuleResolutionKind.NodeNext ? '.js' : '');
  const imports = isKnown
    ? undefined
    : `import { ${name} } from ${JSON.stringify(`./${program.nameOf(helper).replace(/\.tsx?$/, extension)}`)}`;
  const assumption = { ...ASSERTS, code: 'helper', title: "In tests, call the repo's own helper in place of `!`" };
  const builder = new EditBuilder(program).insert(node, node.getStart(), `${name}(`).replace(node, ')', node.end - 1);
  return builder.build().map((built) => ({ ...built, imports, assumption }));
}

/** The import of an `assert` that narrows. Returns `undefined` for a runner that may run in a browser. */
function assertFor(program: TypedProgram, file: TS.SourceFile): { imports?: string } | undefined {
  const declaredIn = (name: string): string =>
    identifiersNamed(file, name)
      .flatMap((use) => program.symbolOf(use)?.declarations ?? [])
      .map((node) => node.getSourceFile().fileName)
      .join();
  if (declaredIn('assert').includes('/node_modules/') && /^import .*\bassert\b.* from/m.test(file.text)) return {};
  const runner = `${declaredIn('it')} ${declaredIn('test')} ${declaredIn('expect')}`;
  if (/\/node_modules\/@?vitest\//.test(runner)) return { imports: "import { assert } from 'vitest'" };
  return /\/node_modules\/(@types\/(jest|node|bun)|@jest|playwright|bun-types)\//.test(runner)
    ? { imports: "import assert from 'node:assert'" }
    : undefined;
}

/** Whether the compiler remembers a check of this expression. */
function isReference(node: TS.Expression): boolean {
  if (ts.isElementAccessExpression(node))
    return (
      (ts.isLiteralExpression(node.argumentExpression) || ts.isIdentifier(node.argumentExpression)) &&
      isReference(node.expression)
    );
  return ts.isPropertyAccessExpression(node)
    ? isReference(node.expression)
    : ts.isIdentifier(node) || node.kind === ts.SyntaxKind.ThisKeyword;
}

/** The statement that always evaluates a node, before it waits for anything. */
function statementOf(node: TS.Node): TS.Statement | undefined {
  const { parent } = node;
  if (ts.isBlock(parent))
    return ts.isIterationStatement(node, false) && !ts.isForOfStatement(node) ? undefined : (node as TS.Statement);
  const first = ts.forEachChild(parent, (child) => child);
  const mayBeSkipped =
    ts.isConditionalExpression(parent) ||
    ts.isOptionalChain(parent) ||
    (ts.isBinaryExpression(parent) && /^(&&|\|\||\?\?)/.test(parent.operatorToken.getText()));
  const followsWait = ts.forEachChild(
    parent,
    (child) => child.end <= node.pos && descendants(child, ts.isAwaitExpression).length > 0,
  );
  if (
    ts.isSourceFile(parent) ||
    ts.isFunctionLike(parent) ||
    (ts.isStatement(node) && ts.isStatement(parent)) ||
    followsWait ||
    (mayBeSkipped && first !== node)
  )
    return undefined;
  return statementOf(parent);
}

/** `0`, `''` and `false` are no missing values. */
function conditionFor(program: TypedProgram, { expression }: TS.NonNullExpression, value: string): string {
  const members = membersOf(program.typeOf(expression));
  if (
    members.every(
      (type) => isNullish(type) || !(isPrimitive(type) || isAny(type) || isUnknown(type) || type.isTypeParameter()),
    )
  )
    return value;
  const missing = members.filter(isNullish).map((type) => program.checker.typeToString(type));
  return (missing.length > 0 ? missing : ['undefined']).map((nothing) => `${value} !== ${nothing}`).join(' && ');
}

const isPropertyName = (name: TS.MemberName): boolean =>
  ts.isPropertyAccessExpression(name.parent) && name.parent.name === name;

/** A free name for a call's result, from its type. Returns `undefined` where the call cannot move before its statement. */
function nameFor(program: TypedProgram, node: TS.NonNullExpression, statement: TS.Statement): string | undefined {
  const hasEffect = (other: TS.Node): other is TS.Expression =>
    ts.isCallLikeExpression(other) || ts.isVariableDeclaration(other) || ts.isPostfixUnaryExpression(other);
  if (!ts.isCallExpression(node.expression) || ts.isOptionalChain(node)) return undefined;
  if (descendants(statement, hasEffect).some((other) => other.end <= node.getStart())) return undefined;
  const type = program.typeOf(node);
  const typeName = /^[A-Z][a-z]\w*$/.exec((type.aliasSymbol ?? type.getSymbol())?.name ?? '')?.[0];
  const called = /(?:^|\.)(?:get|find)([A-Z][a-z]\w*)$/.exec(node.expression.expression.getText())?.[1];
  const scope = ts.findAncestor(statement, hasBody) ?? statement.getSourceFile();
  return [
    called,
    /^(Array|Map|Set|Record|Readonly\w*|Promise|Function)$/.test(typeName ?? '') ? undefined : typeName,
    'Found',
  ]
    .flatMap((word) => (word ? word[0]!.toLowerCase() + word.slice(1) : []))
    .find(
      (name) =>
        !identifiersNamed(node.getSourceFile(), name).some(
          (use) => scope.pos <= use.pos && use.end <= scope.end && !isPropertyName(use),
        ),
    );
}

function withAssertion(program: TypedProgram, node: TS.NonNullExpression): Suggestion[] {
  const file = node.getSourceFile();
  const [statement, found] = [statementOf(node), assertFor(program, file)];
  const { parent, expression } = node;
  const variable =
    ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name) && !parent.type ? parent.name.text : undefined;
  const isNeedless = !membersOf(program.typeOf(expression)).some(isNullish);
  if (!statement || !found || isNeedless || !startsLine(file.text, statement.getStart())) return [];
  const isNamed = variable !== undefined || isReference(expression);
  const added = isNamed ? undefined : nameFor(program, node, statement);
  if (!isNamed && !added) return [];

  const lineBreak = lineEndAt(file.text, statement.end) + indentAt(file.text, statement.getStart());
  const semicolon = /;\s*$/m.test(file.text) ? ';' : '';
  const check = `assert(${conditionFor(program, node, variable ?? added ?? expression.getText())})${semicolon}`;
  const builder = new EditBuilder(program);
  const built = (): Suggestion[] => builder.build().map((each) => ({ ...each, ...found, assumption: ASSERTS }));
  if (added) {
    const lines = [`const ${added} = ${expression.getText()}${semicolon}`, check, ''];
    builder.insert(statement, statement.getStart(), lines.join(lineBreak)).replace(node, added);
    return built();
  }
  if (variable)
    builder.insert(statement, statement.end + /.*/.exec(file.text.slice(statement.end))![0].length, lineBreak + check);
  else builder.insert(statement, statement.getStart(), check + lineBreak);
  // The check holds for the rest of the block, though not within its callbacks.
  const isCovered = (other: TS.NonNullExpression): boolean =>
    other.pos >= statement.pos &&
    other.expression.getText() === expression.getText() &&
    ts.findAncestor(other, hasBody) === ts.findAncestor(node, hasBody);
  for (const each of variable ? [node] : descendants(statement.parent, ts.isNonNullExpression).filter(isCovered))
    builder.replace(each, '', each.end - 1);
  return built();
}

/** In a test, `x!` becomes a check that fails the test where the value is missing. */
export function suggestForNonNull(program: TypedProgram, at: TS.Node, end: number): Suggestion[] {
  const node = ts.findAncestor(
    at,
    (outer): outer is TS.NonNullExpression => ts.isNonNullExpression(outer) && outer.end === end,
  );
  if (!node) return [];
  const helped = withHelper(program, node);
  return helped.length > 0 ? helped : withAssertion(program, node);
}
