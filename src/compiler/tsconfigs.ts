import path from 'node:path';
import type TS from 'typescript';
import { isVue } from '../frameworks/file-types.js';
import { isInside } from '../system/files.js';
import type { CompilerSetUp } from './protocol.js';
import { ts } from './typescript.js';
import { servedName, sourceName } from './vue-script.js';

/** The codes for a config that lists no file. */
const HAS_NO_FILES = [18002, 18003];
/** What TypeScript 4 and 5 take for the options whose defaults changed in 6. */
const OLD_DEFAULTS: TS.CompilerOptions = { strict: false, types: ['*'], noUncheckedSideEffectImports: false };
const VUE = { extension: 'vue', isMixedContent: true, scriptKind: ts.ScriptKind.Deferred };

export const fileExists = (file: string): boolean => ts.sys.fileExists(file) || ts.sys.fileExists(sourceName(file));

/** One tsconfig, and the repo's files that it holds. Paths are absolute, and Vue components have their own names. */
export class Tsconfig {
  private held: Set<string> | undefined;
  private readonly resolutions: TS.ModuleResolutionCache;

  constructor(
    readonly file: string,
    readonly parsed: TS.ParsedCommandLine,
    private readonly root: string,
  ) {
    this.resolutions = ts.createModuleResolutionCache(root, (name) => name, parsed.options);
  }

  get options(): TS.CompilerOptions {
    return this.parsed.options;
  }

  /** Whether one of the options that `strict` stands for is on. From TypeScript 6, `strict` is the default. */
  hasStrict(option: 'noImplicitAny' | 'strictNullChecks' | 'strictFunctionTypes'): boolean {
    return this.options[option] ?? this.options.strict ?? Number.parseInt(ts.version, 10) >= 6;
  }

  /** The first error in it. The compiler would go on under other options than the repo means. */
  get error(): string | undefined {
    const error = this.parsed.errors.find(({ code }) => !HAS_NO_FILES.includes(code));
    return (
      error && ts.flattenDiagnosticMessageText(error.messageText, ' ').replaceAll(`${this.root}/`, '').slice(0, 160)
    );
  }

  /** The file of the repo that an import names. Nothing for a package. */
  resolve(specifier: string, from: string): string | undefined {
    const host = { ...ts.sys, fileExists };
    const found = ts.resolveModuleName(
      specifier,
      servedName(from),
      this.options,
      host,
      this.resolutions,
    ).resolvedModule;
    const file = found && sourceName(found.resolvedFileName);
    return file && isInside(this.root, file) && !file.includes('/node_modules/') ? file : undefined;
  }

  /** The files that it lists, and those that they import. Far cheaper than building the program. */
  get files(): ReadonlySet<string> {
    if (this.held) return this.held;
    this.held = new Set(this.parsed.fileNames);
    for (const file of this.held) {
      const { importedFiles } = ts.preProcessFile(scriptText(file), true, true);
      for (const next of importedFiles.flatMap(({ fileName }) => this.resolve(fileName, file) ?? []))
        this.held.add(next);
    }
    return this.held;
  }
}

function scriptText(file: string): string {
  const text = ts.sys.readFile(file) ?? '';
  return isVue(file) ? (text.match(/<script\b[^]*?<\/script>/g)?.join('\n') ?? '') : text;
}

/** Our TypeScript drops a `lib` or a `target` that is newer than it is. */
function withKnownVersions(config: string): string {
  const isKnown = (year: string): boolean => `ES${year}` in ts.ScriptTarget;
  return config.replace(/"es(20\d\d)(\.[\w.]+)?"/gi, (name, year: string) =>
    year <= '2015' || isKnown(year) ? name : '"esnext"',
  );
}

function parseConfig(file: string, standsInFor: number | undefined): TS.ParsedCommandLine | undefined {
  const readFile = (name: string): string | undefined => {
    const text = ts.sys.readFile(name);
    return text && standsInFor ? withKnownVersions(text) : text;
  };
  const host = { ...ts.sys, readFile, onUnRecoverableConfigFileDiagnostic: () => undefined };
  const parsed = ts.getParsedCommandLineOfConfigFile(file, undefined, host, undefined, undefined, [VUE]);
  if (parsed && standsInFor && standsInFor < 6)
    for (const [name, value] of Object.entries(OLD_DEFAULTS)) parsed.options[name] ??= value;
  return parsed;
}

/** The configs that are projects: those given, and those that they reference, but for a base that others only extend. */
export function readTsconfigs({ root, configs: names, standsInFor }: CompilerSetUp): Tsconfig[] {
  const files = new Set(names.map((name) => path.join(root, name)));
  const [referenced, extended] = [new Set<string>(), new Set<string>()];
  const configs: Tsconfig[] = [];
  for (const file of files) {
    const parsed = parseConfig(file, standsInFor);
    if (!parsed) continue;
    configs.push(new Tsconfig(file, parsed, root));
    for (const reference of parsed.projectReferences ?? []) {
      const other = ts.resolveProjectReferencePath(reference);
      if (isInside(root, other)) for (const known of [files, referenced]) known.add(other);
    }
    for (const base of (parsed.options.configFile as TS.TsConfigSourceFile).extendedSourceFiles ?? [])
      extended.add(base);
  }
  return configs.filter(
    ({ file }) => referenced.has(file) || !extended.has(file) || /^[jt]sconfig\.json$/.test(path.basename(file)),
  );
}
