import type TS from 'typescript';
import { globalPartsOf } from '../import-graph.js';
import { descendants, isDecoratedClass, visit } from '../nodes.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import type { ProgramPair } from './program-pair.js';

const { NodeBuilderFlags: Builder, SymbolFlags, ModifierFlags } = ts;
const IN_FULL = Builder.NoTruncation | Builder.IgnoreErrors;
/** The modifiers that code elsewhere can tell. */
const TELLING =
  ModifierFlags.Private |
  ModifierFlags.Protected |
  ModifierFlags.Static |
  ModifierFlags.Readonly |
  ModifierFlags.Abstract;

function childrenOf(node: TS.Node): TS.Node[] {
  const children: TS.Node[] = [];
  ts.forEachChild(node, (child) => void children.push(child));
  return children;
}

/** Describes what a file offers to others, so that two versions of it can be compared. How a type is spelt does not count. */
class Offer {
  readonly descriptions = new Map<string, { text: string; node: TS.Node }>();
  /** The file's own symbols that are exported, or that the description of another names. */
  private readonly symbols = new Set<TS.Symbol>();

  constructor(
    private readonly program: TypedProgram,
    private readonly file: TS.SourceFile,
  ) {
    const { checker } = program;
    const module = ts.isExternalModule(file) ? checker.getSymbolAtLocation(file) : undefined;
    for (const symbol of module ? checker.getExportsOfModule(module) : []) this.note(program.original(symbol));
    // A template sees its class whether or not that is exported.
    const seenAnyway = [...globalPartsOf(file), ...descendants(file, ts.isClassDeclaration).filter(isDecoratedClass)];
    for (const part of seenAnyway)
      visit(part, (node) => {
        const { name } = node as TS.NamedDeclaration;
        if (name && !ts.isModuleDeclaration(node) && ts.isIdentifier(name))
          this.note(checker.getSymbolAtLocation(name));
        return !name || ts.isModuleDeclaration(node);
      });
    for (const symbol of this.symbols)
      for (const node of this.declarationsOf(symbol)) {
        const known = this.descriptions.get(symbol.name)?.text ?? '';
        this.descriptions.set(symbol.name, { text: `${known} ${node.kind} ${this.declaration(symbol, node)}`, node });
      }
  }

  private declarationsOf({ declarations = [] }: TS.Symbol): TS.Declaration[] {
    return declarations.filter((node) => node.getSourceFile() === this.file && !ts.isTypeParameterDeclaration(node));
  }

  private note(symbol: TS.Symbol | undefined): void {
    if (symbol && this.declarationsOf(symbol).length > 0) this.symbols.add(symbol);
  }

  /** The order of a union's members, and of properties, means nothing. That of an intersection's parts and of overloads does. */
  private form(node: TS.Node | undefined): string {
    if (!node) return '';
    if (ts.isIdentifier(node) && !ts.isTypeElement(node.parent ?? node))
      this.note((node as { symbol?: TS.Symbol }).symbol);
    const parts = ts.isTypeLiteralNode(node) ? byName(node.members) : childrenOf(node);
    const forms = parts.map((part) => this.form(part));
    const own = 'text' in node ? node.text : 'operator' in node ? node.operator : '';
    return `(${node.kind} ${own} ${(ts.isUnionTypeNode(node) ? forms.sort() : forms).join('')})`;
  }

  private type(type: TS.Type, flags = Builder.None): string {
    // A variable that gets `const a = 'x'` is a string, and one that gets `'x' as const` is not.
    const widens = (type as TS.FreshableType).freshType === type;
    return `${widens} ${this.form(this.program.checker.typeToTypeNode(type, undefined, IN_FULL | flags))}`;
  }

  private member(node: TS.ClassElement | TS.TypeElement | TS.ParameterDeclaration, seesPrivate: boolean): string {
    const { checker } = this.program;
    const modifiers = ts.getCombinedModifierFlags(node) & TELLING;
    const isPrivate = modifiers & ModifierFlags.Private || (node.name && ts.isPrivateIdentifier(node.name));
    if ((isPrivate && !seesPrivate) || ts.isClassStaticBlockDeclaration(node) || ts.isSemicolonClassElement(node))
      return '';
    const signature = ts.isFunctionLike(node) && checker.getSignatureFromDeclaration(node);
    const type = signature
      ? this.form(checker.signatureToSignatureDeclaration(signature, ts.SyntaxKind.CallSignature, undefined, IN_FULL))
      : this.type(this.program.typeOf(node));
    return `${node.name?.getText()} ${node.kind} ${modifiers} ${checker.getSymbolAtLocation(node.name ?? node)?.flags} ${type}`;
  }

  private declaration(symbol: TS.Symbol, node: TS.Declaration): string {
    const { checker } = this.program;
    if (ts.isModuleDeclaration(node)) for (const inner of checker.getExportsOfModule(symbol)) this.note(inner);
    if (ts.isModuleDeclaration(node) || ts.isEnumDeclaration(node) || ts.isSourceFile(node)) return '';
    if (!(symbol.flags & SymbolFlags.Type) || ts.isVariableDeclaration(node) || ts.isFunctionDeclaration(node))
      return this.type(checker.getTypeOfSymbol(symbol));
    const parameters = ts
      .getEffectiveTypeParameterDeclarations(node as TS.InterfaceDeclaration)
      .map((parameter) =>
        this.form(checker.typeParameterToDeclaration(this.program.typeOf(parameter), undefined, IN_FULL)),
      );
    if (!ts.isClassLike(node) && !ts.isInterfaceDeclaration(node))
      return parameters.join() + this.type(checker.getDeclaredTypeOfSymbol(symbol), Builder.InTypeAlias);
    const bases = (node.heritageClauses ?? []).flatMap(({ types }) =>
      types.map((base) => this.type(this.program.typeOf(base))),
    );
    const members = [...node.members].flatMap((member) => [
      member,
      ...(ts.isConstructorDeclaration(member)
        ? member.parameters.filter((each) => ts.isParameterPropertyDeclaration(each, member))
        : []),
    ]);
    return [
      ...parameters,
      ...bases,
      ...byName(members).map((member) => this.member(member, isDecoratedClass(node))),
    ].join();
  }
}

function byName<Member extends TS.NamedDeclaration>(members: readonly Member[]): Member[] {
  const nameOf = ({ name }: Member): string => (name && 'text' in name ? name.text : '');
  return members.toSorted((a, b) => Number(nameOf(a) > nameOf(b)) - Number(nameOf(a) < nameOf(b)));
}

/** The declarations of a file whose types other files see in another way after the changes. */
export function changedExports({ before, after }: ProgramPair, name: string): TS.Node[] {
  const [was, is] = [before, after].map((program) => new Offer(program, program.file(name)!).descriptions);
  const changed = [...is!]
    .filter(([key, { text }]) => was!.has(key) && was!.get(key)!.text !== text)
    .map(([, { node }]) => node);
  return changed.length === 0 && [...was!.keys()].some((key) => !is!.has(key)) ? [after.file(name)!] : changed;
}
