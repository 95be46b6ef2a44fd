import path from 'node:path';
import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import { unique } from '../../system/lists.js';
import { descendants, identifiersNamed } from '../nodes.js';
import { areEquivalent, isAny, isNullish } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';

/** A name that a file has to import. */
export interface NeededImport {
  name: string;
  specifier: string;
}

/** A module that one of the repo's files imports, and how it spells that. */
interface ImportedModule {
  module: TS.Symbol;
  specifier: string;
  importer: TS.SourceFile;
}

const { SymbolFlags } = ts;
const modulesOf = new WeakMap<TypedProgram, ImportedModule[]>();

function importedModules(program: TypedProgram): ImportedModule[] {
  if (!modulesOf.has(program)) {
    // What generated code imports, such as a client's runtime, is not for people to import.
    const written = program.ownFiles.filter((file) => !/(^|\/)(__)?generated(__)?\//.test(program.nameOf(file)));
    const found = written.flatMap((importer) =>
      importer.statements.filter(ts.isImportDeclaration).flatMap(({ moduleSpecifier }) => {
        const module = program.checker.getSymbolAtLocation(moduleSpecifier);
        return module ? { module, specifier: (moduleSpecifier as TS.StringLiteral).text, importer } : [];
      }),
    );
    modulesOf.set(program, found);
  }
  return modulesOf.get(program)!;
}

/** A type with fewer members may be like another by chance. */
export const MIN_TELLING_SIZE = 4;
const typesOf = new WeakMap<TypedProgram, TS.Symbol[]>();

/** The interfaces and aliases that the repo's own modules export. */
export function exportedTypes(program: TypedProgram): TS.Symbol[] {
  if (!typesOf.has(program)) {
    const modules = unique(importedModules(program).map(({ module }) => module)).filter(
      ({ valueDeclaration }) => valueDeclaration && program.isOwn(valueDeclaration),
    );
    const symbols = modules
      .flatMap((module) => program.checker.getExportsOfModule(module))
      .map((symbol) => program.original(symbol));
    typesOf.set(
      program,
      unique(symbols).filter(({ flags }) => flags & (SymbolFlags.Interface | SymbolFlags.TypeAlias)),
    );
  }
  return typesOf.get(program)!;
}

/** Finds the name by which a symbol can be written at one place, and notes the imports that this needs. */
export class TypeNames {
  readonly imports: NeededImport[] = [];
  private readonly file: TS.SourceFile;

  constructor(
    private readonly program: TypedProgram,
    private readonly at: TS.Node,
  ) {
    this.file = at.getSourceFile();
  }

  get text(): string {
    return this.program.textOf(this.file);
  }

  inScope(name: string, meaning = SymbolFlags.Type | SymbolFlags.Namespace): TS.Symbol | undefined {
    const symbol = this.program.checker.resolveName(name, this.at, meaning, false);
    return symbol && this.program.original(this.program.checker.getExportSymbolOfSymbol(symbol));
  }

  /** The types that the file declares or imports, by their names there. */
  get typesOfFile(): [string, TS.Symbol][] {
    const names = this.file.statements.flatMap((statement): (TS.Identifier | undefined)[] => {
      if (ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement)) return [statement.name];
      const bindings = ts.isImportDeclaration(statement) ? statement.importClause?.namedBindings : undefined;
      if (!ts.isImportDeclaration(statement)) return [];
      return [
        statement.importClause?.name,
        ...(bindings && ts.isNamedImports(bindings) ? bindings.elements.map(({ name }) => name) : []),
      ];
    });
    return names.flatMap((name): [string, TS.Symbol][] => {
      const symbol = name && this.inScope(name.text);
      return symbol && symbol.flags & SymbolFlags.Type ? [[name.text, symbol]] : [];
    });
  }

  /** The one named type that is the same as an unnamed one: of this file, or else, if it is large enough to tell, of the repo. */
  nameOfEquivalent(type: TS.Type): string | undefined {
    const { program } = this;
    const isTelling = (member: TS.Type): boolean => !isNullish(member) && !(member.flags & ts.TypeFlags.BooleanLike);
    const size = type.isUnion() ? type.types.filter(isTelling).length : type.getProperties().length;
    const keys = (of: TS.Type): string =>
      of
        .getProperties()
        .map(({ name }) => name)
        .sort()
        .join();
    const wanted = size < 2 ? undefined : keys(type);
    const isSame = (symbol: TS.Symbol): boolean => {
      if (symbol.declarations?.some((node) => (node as TS.InterfaceDeclaration).typeParameters)) return false;
      const declared = program.checker.getDeclaredTypeOfSymbol(symbol);
      return !isAny(declared) && keys(declared) === wanted && areEquivalent(program, declared, type);
    };
    if (wanted === undefined) return undefined;
    const near = unique(this.typesOfFile.map(([, symbol]) => symbol)).filter(isSame);
    const alike = near.length > 0 || size < MIN_TELLING_SIZE ? near : exportedTypes(program).filter(isSame);
    return alike.length === 1 ? this.nameOf(alike[0]!) : undefined;
  }

  /** The one alias of a type that the file's packages export, such as `LucideIcon` for a long generic type. */
  nameOfPackageAlias(type: TS.Type): string | undefined {
    const { program } = this;
    const origin = type.getNonNullableType().symbol as TS.Symbol | undefined;
    if (!origin?.declarations?.[0] || program.isOwn(origin.declarations[0])) return undefined;
    const aliases = importedModules(program)
      .filter(({ importer, module }) => importer === this.file && !program.isOwn(module.declarations?.[0] ?? importer))
      .flatMap(({ module }) => program.checker.getExportsOfModule(module))
      .map((symbol) => program.original(symbol))
      .filter((symbol) => {
        const declaration = symbol.declarations?.find(ts.isTypeAliasDeclaration);
        // Resolving each of a UI library's aliases would take a second.
        if (!declaration || declaration.typeParameters || !declaration.type.getText().includes(origin.name))
          return false;
        const declared = program.checker.getDeclaredTypeOfSymbol(symbol);
        return declared.getNonNullableType().symbol === origin && areEquivalent(program, declared, type);
      });
    const [alias, other] = unique(aliases);
    return alias && !other ? this.nameOf(alias) : undefined;
  }

  /** An export of a package that the repo imports somewhere. */
  exportOf(specifier: string, name: string): TS.Symbol | undefined {
    const { module } = importedModules(this.program).find((known) => known.specifier === specifier) ?? {};
    const symbol = module && this.program.checker.tryGetMemberInModuleExports(name, module);
    return symbol && this.program.original(symbol);
  }

  /** Nothing, if the name is taken. */
  importAs(name: string, specifier: string): string | undefined {
    const known = this.imports.find((needed) => needed.name === name);
    if (known) return known.specifier === specifier ? name : undefined;
    const isUsed = identifiersNamed(this.file, name).some(
      ({ parent }) => !ts.isPropertyAccessExpression(parent) && !ts.isQualifiedName(parent),
    );
    if (isUsed) return undefined;
    this.imports.push({ name, specifier });
    return name;
  }

  nameOf(symbol: TS.Symbol): string | undefined {
    if (this.inScope(symbol.name) === symbol) return symbol.name;
    const [alias] = this.typesOfFile.find(([, known]) => known === symbol) ?? [];
    if (alias) return alias;
    const specifier = this.specifierFor(symbol);
    if (specifier) return this.importAs(symbol.name, specifier);
    const through = this.throughImportedNamespace(symbol);
    if (through) return through;
    // A member of a namespace, such as `NodeJS.Timeout`.
    const block = symbol.declarations?.[0]?.parent;
    const owner = block && (ts.isModuleBlock(block) ? block.parent : block);
    const isNamespace =
      owner && (ts.isModuleDeclaration(owner) || ts.isEnumDeclaration(owner)) && ts.isIdentifier(owner.name);
    const outer = isNamespace ? this.program.symbolOf(owner.name) : undefined;
    const prefix = outer && this.nameOf(outer);
    return prefix && `${prefix}.${symbol.name}`;
  }

  /** As in `Prisma.InputJsonValue`, which is declared elsewhere. */
  private throughImportedNamespace(symbol: TS.Symbol): string | undefined {
    const imported = this.file.statements
      .filter(ts.isImportDeclaration)
      .flatMap((statement) => descendants(statement, ts.isImportSpecifier))
      .map(({ name }) => name.text);
    const owner = imported.find((name) => {
      const namespace = this.inScope(name, SymbolFlags.Namespace);
      return namespace && namespace.flags & SymbolFlags.Module && this.exports(namespace, symbol);
    });
    return owner && `${owner}.${symbol.name}`;
  }

  private exports(module: TS.Symbol, symbol: TS.Symbol): boolean {
    const exported = this.program.checker.tryGetMemberInModuleExports(symbol.name, module);
    return exported !== undefined && this.program.original(exported) === symbol;
  }

  /** Only a module that the repo imports already, so never a dependency's dependency. */
  private specifierFor(symbol: TS.Symbol): string | undefined {
    const { program, file } = this;
    const home = symbol.declarations?.[0]?.getSourceFile();
    if (
      !home ||
      home === file ||
      (isTestFile(program.nameOf(home)) && program.isOwn(home) && !isTestFile(program.nameOf(file)))
    )
      return undefined;
    const offering = importedModules(program).filter(({ module }) => this.exports(module, symbol));
    const here = offering.find(({ importer }) => importer === file);
    if (here) return here.specifier;
    const byName = offering.filter(
      ({ specifier, importer }) =>
        !specifier.startsWith('.') && (isTestFile(program.nameOf(file)) || !isTestFile(program.nameOf(importer))),
    );
    const [shortest] = byName.map(({ specifier }) => specifier).sort((a, b) => a.length - b.length);
    if (!program.isOwn(home) || home.isDeclarationFile) return shortest ?? this.relativeLike(offering[0]);
    // The file that declares it, and not a barrel, which could close a cycle of imports.
    const direct = offering.filter(({ module }) => module.valueDeclaration === home);
    return (
      direct.find((known) => byName.includes(known))?.specifier ??
      this.relativeLike(direct[0]) ??
      shortest ??
      this.relativeLike(offering[0])
    );
  }

  /** Another file's relative import, as this file would write it. */
  private relativeLike(known: ImportedModule | undefined): string | undefined {
    if (!known?.specifier.startsWith('.') || known.module.valueDeclaration === this.file) return undefined;
    const target = path.resolve(path.dirname(known.importer.fileName), known.specifier);
    const relative = path.relative(path.dirname(this.file.fileName), target);
    return /^\.\.(\/|$)/.test(relative) ? relative : `./${relative}`.replace(/\/$/, '');
  }
}
