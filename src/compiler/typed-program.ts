import path from 'node:path';
import type TS from 'typescript';
import type { Span } from '../syntax/ast.js';
import { isInside } from '../system/files.js';
import { ImportGraph } from './import-graph.js';
import { identifiersNamed, nodeAt, visit } from './nodes.js';
import type { FileSpan, Texts } from './protocol.js';
import type { RepoFacts } from './repo-facts.js';
import type { Tsconfig } from './tsconfigs.js';
import { ts } from './typescript.js';
import { servedName, sourceName, toServedOffset, toServedSpans, toSourceOffset, type VueScript } from './vue-script.js';

type Checker = TS.TypeChecker & {
  /** Public since TypeScript 5.4, and there before. */
  isTypeAssignableTo(source: TS.Type, target: TS.Type): boolean;
};

/** One version of a project's program, with the way between its nodes and places in the repo's files. */
export class TypedProgram {
  readonly checker: Checker;
  /** The repo's own files. */
  readonly ownFiles: TS.SourceFile[];
  private graph: ImportGraph | undefined;

  constructor(
    readonly repo: RepoFacts,
    readonly config: Tsconfig,
    readonly program: TS.Program,
    private readonly texts: Texts,
    private readonly components: ReadonlyMap<TS.SourceFile, VueScript | undefined>,
  ) {
    this.checker = program.getTypeChecker();
    this.ownFiles = program.getSourceFiles().filter((file) => this.isOwn(file));
  }

  get imports(): ImportGraph {
    return (this.graph ??= new ImportGraph(this.program, this.checker, this.ownFiles));
  }

  isOwn(node: TS.Node): boolean {
    const { fileName } = node.getSourceFile();
    return isInside(this.repo.root, fileName) && !fileName.includes('/node_modules/');
  }

  /** Whether a node is in a file that git does not hold, such as generated code from the owner's checkout. */
  isIgnored(node: TS.Node): boolean {
    return this.isOwn(node) && !this.repo.tracked.has(this.nameOf(node));
  }

  file(name: string): TS.SourceFile | undefined {
    return this.program.getSourceFile(servedName(path.join(this.repo.root, name)));
  }

  /** The path from the repo's root of the file that holds a node. */
  nameOf(node: TS.Node): string {
    return path.relative(this.repo.root, sourceName(node.getSourceFile().fileName));
  }

  /** The file as people edit it, which for a Vue component is not what the compiler reads. */
  textOf(file: TS.SourceFile): string {
    if (!this.components.get(file)) return file.text;
    return this.texts[this.nameOf(file)] ?? ts.sys.readFile(sourceName(file.fileName))!;
  }

  /** Nothing for code that Vue's tools generated. */
  sourceOffset(file: TS.SourceFile, offset: number): number | undefined {
    const component = this.components.get(file);
    return component ? toSourceOffset(component, offset) : offset;
  }

  placeOf(node: TS.Node, from = node.getStart(), to = node.end): FileSpan | undefined {
    const [start, end] = [from, to].map((offset) => this.sourceOffset(node.getSourceFile(), offset));
    return start === undefined || end === undefined ? undefined : { file: this.nameOf(node), start, end };
  }

  /** The innermost node at an offset of a file. */
  nodeAt(name: string, offset: number): TS.Node | undefined {
    const file = this.file(name);
    const component = file && this.components.get(file);
    const served = component ? toServedOffset(component, offset) : offset;
    return file && served !== undefined ? nodeAt(file, served) : undefined;
  }

  /** Visits only the nodes that touch these parts of a file. A component's generated code is many times its script. */
  visitAround(name: string, spans: Span[], enter: (node: TS.Node) => boolean | void): void {
    const file = this.file(name);
    if (!file) return;
    const component = this.components.get(file);
    const served = component ? spans.flatMap((span) => toServedSpans(component, span)) : spans;
    visit(file, (node) => served.some(({ start, end }) => node.pos <= end && start <= node.end) && enter(node));
  }

  typeOf(node: TS.Node): TS.Type {
    return this.checker.getTypeAtLocation(node);
  }

  /** The symbol that a name stands for, through imports and shorthand properties. */
  symbolOf(node: TS.Node): TS.Symbol | undefined {
    const { checker } = this;
    const { parent } = node;
    const isShorthand = ts.isShorthandPropertyAssignment(parent) && parent.name === node;
    const symbol = isShorthand ? checker.getShorthandAssignmentValueSymbol(parent) : checker.getSymbolAtLocation(node);
    return symbol && this.original(symbol);
  }

  original(symbol: TS.Symbol): TS.Symbol {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  /** The names in the repo that may stand for a declaration. Telling whether one does can cost a check of its function. */
  possibleUsesOf(declaration: TS.Node, name: string): TS.MemberName[] {
    return this.imports.filesThatMaySee(declaration.getSourceFile()).flatMap((file) => identifiersNamed(file, name));
  }

  /** The expressions that name a declaration: `a` for a variable, `x.a` for a property. A template's are among them. */
  usesOf(declaration: TS.NamedDeclaration): TS.Expression[] {
    const { name } = declaration;
    if (!name || !ts.isMemberName(name)) return [];
    const home = declaration.getSourceFile();
    const isVariable = !ts.isClassElement(declaration) && !ts.isTypeElement(declaration);
    const isTopLevel = !ts.findAncestor(declaration.parent, ts.isFunctionLike);
    const candidates =
      isVariable && !isTopLevel ? identifiersNamed(home, name.text) : this.possibleUsesOf(declaration, name.text);
    return candidates.flatMap((use) => {
      const { parent } = use;
      if (use === name || ts.findAncestor(use, ts.isImportDeclaration)) return [];
      const access = ts.isPropertyAccessExpression(parent) && parent.name === use ? parent : undefined;
      if (
        this.components.get(use.getSourceFile()) &&
        this.sourceOffset(use.getSourceFile(), use.getStart()) === undefined
      )
        return [];
      const isInTemplate =
        isVariable && isTopLevel && use.getSourceFile() === home && access?.expression.getText() === '__VLS_ctx';
      return isInTemplate || this.symbolOf(use)?.declarations?.includes(declaration) ? (access ?? use) : [];
    });
  }
}
