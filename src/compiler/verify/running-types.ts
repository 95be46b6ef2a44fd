import type TS from 'typescript';
import { isVue } from '../../frameworks/file-types.js';
import { ERASES_TYPES, packageOfFile, packageOfSpecifier, READS_TYPES } from '../../frameworks/packages.js';
import { groupBy } from '../../system/lists.js';
import { isTestFile } from '../../system/test-files.js';
import { hasBody, isDecoratedClass, visit } from '../nodes.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { cannotVouch } from '../unchecked.js';
import type { TypeProblem } from './new-diagnostics.js';
import type { ProgramPair } from './program-pair.js';
import type { TouchedStatements } from './touched-statements.js';

/** A written type that some tool turns into running code. */
interface RunningType {
  node: TS.Node;
  /** The tool, for the message. */
  reader: string;
  /** How many levels of properties the tool looks into. */
  depth: number;
}

/** The outermost types below a node. Those in functions' bodies count only if `withBodies`. */
function typesIn(root: TS.Node, withBodies = false): TS.Node[] {
  const found: TS.Node[] = [];
  visit(root, (node) => {
    const isType = ts.isTypeNode(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
    if (isType) found.push(node);
    return !isType && (withBodies || !(node.parent && hasBody(node.parent) && node.parent.body === node));
  });
  return found;
}

/** The package of a function that can learn a type from nothing but its type arguments, unless it is known to ignore them. */
function packageReading(program: TypedProgram, call: TS.CallExpression): string | undefined {
  const packages = program
    .typeOf(call.expression)
    .getCallSignatures()
    .flatMap(({ declaration }) => {
      if (!declaration || ts.isJSDocSignature(declaration)) return [];
      const words = declaration.parameters.flatMap(({ type }) => type?.getText().match(/[\w$]+/g) ?? []);
      const isInferable = declaration.typeParameters?.every(({ name }) => words.includes(name.text)) ?? true;
      const ambient = ts.findAncestor(
        declaration,
        (node) => ts.isModuleDeclaration(node) && ts.isStringLiteral(node.name),
      );
      const name =
        packageOfFile(declaration.getSourceFile().fileName) ??
        (ambient && packageOfSpecifier((ambient as TS.ModuleDeclaration).name.text));
      return isInferable || program.program.isSourceFileDefaultLibrary(declaration.getSourceFile()) ? [] : (name ?? []);
    });
  return packages.find((name) => !ERASES_TYPES.test(name));
}

/** The dependency or the compiler's plugin that may read any type of a file. */
function generatorFor({ repo, config }: TypedProgram, name: string): string | undefined {
  const plugins = (config.options.plugins ?? []) as { transform?: string }[];
  return (
    repo.dependenciesAt(name).find((dependency) => READS_TYPES.test(dependency)) ??
    plugins.find(({ transform }) => transform)?.transform
  );
}

function runningTypesIn(program: TypedProgram, file: TS.SourceFile, parts: readonly TS.Node[]): RunningType[] {
  const name = program.nameOf(file);
  const found: RunningType[] = [];
  const add = (nodes: readonly TS.Node[], reader: string, depth: number): unknown =>
    found.push(...nodes.map((node) => ({ node, reader, depth })));
  const generator = generatorFor(program, name);
  // A transformer also reads the inferred type of a value that is handed to it. Only Nest's plugins keep to classes.
  const isCalledHere = generator !== undefined && !generator.startsWith('@nestjs/') && file.text.includes(generator);
  for (const part of parts) {
    if (generator && (isCalledHere || !isTestFile(name))) add(typesIn(part, isCalledHere), generator, Infinity);
    visit(part, (node) => {
      if (isDecoratedClass(node)) add(typesIn(node), 'a decorator', 0);
      if (!ts.isCallExpression(node) || !node.typeArguments) return;
      const callee = node.expression.getText();
      const isMacro = isVue(name) && /^define(?!Slots|Store)[A-Z]\w*$/.test(callee);
      const reader = isMacro ? callee : packageReading(program, node);
      if (reader) add(node.typeArguments, reader, isMacro ? 1 : Infinity);
    });
  }
  return found;
}

/** A type as it is written, with the repo's declarations that it names. Tools other than tsc go by the spelling. */
function spellingOf(program: TypedProgram, { node: root, depth }: RunningType, marksMatter: boolean): string {
  const parts = [(root.parent as TS.NamedDeclaration).name?.getText() ?? ''];
  const depths = new Map([[root, depth]]);
  const spell = (node: TS.Node, given: number): void => {
    const isMember = ts.isTypeElement(node) || ts.isClassElement(node);
    if ((isMember && given === 0) || ts.isBlock(node)) return;
    const left = given - Number(isMember);
    parts.push(`${node.kind}${'text' in node ? ` ${node.text}` : ''}`);
    ts.forEachChild(node, (child) => spell(child, left));
    const symbol =
      ts.isIdentifier(node) &&
      (node.parent as TS.NamedDeclaration).name !== node &&
      program.checker.getSymbolAtLocation(node);
    if (!symbol) return;
    const original = program.original(symbol);
    // An injector needs the class itself, which `import type` takes away.
    if (marksMatter || original.flags & ts.SymbolFlags.Value)
      parts.push(String(symbol.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration)));
    for (const declaration of original.declarations ?? []) {
      const isFollowed =
        ts.isTypeAliasDeclaration(declaration) ||
        (left > 0 && (ts.isInterfaceDeclaration(declaration) || (left > 1 && !ts.isSourceFile(declaration))));
      if (isFollowed && program.isOwn(declaration) && !depths.has(declaration)) depths.set(declaration, left);
    }
  };
  for (const [node, left] of depths) spell(node, left);
  return parts.join();
}

/** Refuses changes to the types that become running code: in a decorated class, in Vue's macros, and for a generator. */
export function compareRunningTypes(pair: ProgramPair, name: string, touched?: TouchedStatements): TypeProblem[] {
  const { before, after } = pair;
  const spelt = (
    program: TypedProgram,
    statements: TS.Statement[] | undefined,
  ): (RunningType & { spelling: string })[] => {
    const file = program.file(name);
    const marksMatter = generatorFor(program, name)?.startsWith('@deepkit/') ?? false;
    return (file ? runningTypesIn(program, file, statements ?? [file]) : []).map((type) => ({
      ...type,
      spelling: spellingOf(program, type, marksMatter),
    }));
  };
  const is = spelt(after, touched?.is);
  const was = is.length > 0 || name in pair.batch.layers ? spelt(before, touched?.was) : [];
  const differing = (own: typeof is, others: typeof is): typeof is => {
    const left = groupBy(others, ({ spelling }) => spelling);
    return own.filter(({ spelling }) => !left.get(spelling)?.pop());
  };
  const placeNow = (node: TS.Node): TS.Node | undefined => {
    const start = before.placeOf(node.parent)?.start;
    return start === undefined ? undefined : after.nodeAt(name, pair.moved(name, start));
  };
  const [added, lost] = [differing(is, was), differing(was, is)];
  return (added.length > 0 ? added : lost).map(({ node, reader }) => ({
    node: added.length > 0 ? node : placeNow(node),
    refusal: cannotVouch(name, `${reader} may turn this type into running code`),
  }));
}
