import type TS from 'typescript';
import { isInIsolatedBody } from './isolated-bodies.js';
import { descendants, identifiersNamed, importedNames, visit } from './nodes.js';
import { ts } from './typescript.js';
import { isServedComponent } from './vue-script.js';

/** The compiler's own list of a file's module specifiers, with those of `import()`, `require` and JSDoc. */
type FileWithImports = TS.SourceFile & { imports: readonly TS.StringLiteralLike[] };

/** The parts of a file whose declarations other files see without importing it. */
export function globalPartsOf(file: TS.SourceFile): TS.Node[] {
  if (!ts.isExternalModule(file)) return [file];
  return file.statements.filter(
    (node) =>
      ts.isModuleDeclaration(node) && (ts.isStringLiteral(node.name) || node.flags & ts.NodeFlags.GlobalAugmentation),
  );
}

/** A template may write the component `UserCard` as `user-card`. */
function mentions(file: TS.SourceFile, name: string): boolean {
  if (identifiersNamed(file, name).length > 0) return true;
  const tag = name.replace(/\W/g, '.').replace(/\B(?=[A-Z])/g, '-?');
  return isServedComponent(file.fileName) && new RegExp(`['"]${tag}['"]`, 'i').test(file.text);
}

/** Whether what a file imports here can shape the types that it offers to others. In JavaScript, any assignment may declare one. */
function passesOn(specifier: TS.Node): boolean {
  const { parent } = specifier;
  if (specifier.flags & ts.NodeFlags.JavaScriptFile) return true;
  if (!ts.isImportDeclaration(parent)) return !isInIsolatedBody(specifier);
  // The compiler makes up an import of the JSX runtime, which has no names.
  if (specifier.pos < 0) return true;
  return importedNames(parent).some((name) =>
    identifiersNamed(name.getSourceFile(), name.text).some(
      (use) => !ts.findAncestor(use, ts.isImportDeclaration) && !isInIsolatedBody(use),
    ),
  );
}

/** The files that can see some types, and those of them whose own types may depend on these. */
interface Spread {
  seeing: Set<TS.SourceFile>;
  sources: Set<TS.SourceFile>;
}

export interface Reach {
  /** The other files that can see the types. */
  users: TS.SourceFile[];
  /** The files that can pass them on to their importers, their own file among them. */
  sources: TS.SourceFile[];
  /** The global names that rest on them. */
  globals: string[];
}

/** Which files of a program can see the types of which. */
export class ImportGraph {
  /** For each file, the specifiers that name it. */
  private readonly specifiers = new Map<TS.SourceFile, TS.Node[]>();
  private readonly known = new Map<TS.SourceFile, TS.SourceFile[]>();

  constructor(
    program: TS.Program,
    private readonly checker: TS.TypeChecker,
    private readonly ownFiles: TS.SourceFile[],
  ) {
    for (const specifier of program.getSourceFiles().flatMap((file) => (file as FileWithImports).imports))
      for (const file of this.filesOf(specifier))
        (this.specifiers.get(file) ?? this.specifiers.set(file, []).get(file)!).push(specifier);
  }

  private filesOf(specifier: TS.Node): TS.SourceFile[] {
    return this.checker.getSymbolAtLocation(specifier)?.declarations?.filter(ts.isSourceFile) ?? [];
  }

  private followImports(first: Iterable<TS.SourceFile>): Spread {
    const [seeing, sources] = [new Set(first), new Set(first)];
    for (const source of sources)
      for (const specifier of this.specifiers.get(source) ?? []) {
        const importer = specifier.getSourceFile();
        seeing.add(importer);
        if (!sources.has(importer) && passesOn(specifier)) sources.add(importer);
      }
    return { seeing, sources };
  }

  /** The repo's files in which a file's types can turn up. Where they can reach a global, that is all of them. */
  filesThatMaySee(home: TS.SourceFile): TS.SourceFile[] {
    if (this.known.has(home)) return this.known.get(home)!;
    const { seeing, sources } = this.followImports([home]);
    const isGlobal = [...sources].some((file) => globalPartsOf(file).length > 0);
    return this.known.set(home, isGlobal ? this.ownFiles : this.ownFiles.filter((file) => seeing.has(file))).get(home)!;
  }

  /** The global names that a file declares, but for those like `typeof import('./other')` whose types come from none of `sources`. */
  private globalNamesIn(file: TS.SourceFile, sources: ReadonlySet<TS.SourceFile>): string[] {
    const names: string[] = [];
    const collect = (node: TS.Node): boolean => {
      const { name } = node as TS.NamedDeclaration;
      if (!name || !ts.isIdentifier(name) || ts.isModuleDeclaration(node)) return ts.isModuleDeclaration(node) || !name;
      const origins = descendants(node, ts.isImportTypeNode).flatMap(({ argument }) =>
        ts.isLiteralTypeNode(argument) ? this.filesOf(argument.literal) : [],
      );
      if (origins.length === 0 || origins.some((origin) => sources.has(origin))) names.push(name.text);
      return ts.isInterfaceDeclaration(node);
    };
    for (const part of globalPartsOf(file)) visit(part, collect);
    return names;
  }

  /** Where a file's types get to: by an import, or by a global that rests on them, as with auto-imports. */
  reachOf(home: TS.SourceFile): Reach {
    const first = new Set([home]);
    const globals = new Set<string>();
    const isScript = !ts.isExternalModule(home) && !(home.flags & ts.NodeFlags.JavaScriptFile);
    for (;;) {
      const { seeing, sources } = this.followImports(first);
      const declaring = [...sources].filter((file) => !(file.flags & ts.NodeFlags.JavaScriptFile));
      const names = declaring.flatMap((file) => this.globalNamesIn(file, sources)).filter((name) => !globals.has(name));
      if (names.length === 0) {
        const users = this.ownFiles.filter((file) => file !== home && (isScript || seeing.has(file)));
        return { users, sources: [...sources], globals: [...globals] };
      }
      for (const name of names) globals.add(name);
      for (const file of this.ownFiles) if (names.some((name) => mentions(file, name))) first.add(file);
    }
  }
}
