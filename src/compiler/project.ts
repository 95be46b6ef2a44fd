import { hash } from 'node:crypto';
import path from 'node:path';
import type TS from 'typescript';
import type { Texts } from './protocol.js';
import type { RepoFacts } from './repo-facts.js';
import { fileExists, type Tsconfig } from './tsconfigs.js';
import { TypedProgram } from './typed-program.js';
import { JSDOC_MODE, ts } from './typescript.js';
import { servedName, sourceName, vueTranslator, type VueScript } from './vue-script.js';

const MAX_VUE_SCRIPTS = 3000;

function remembered<Result>(ask: (name: string) => Result): (name: string) => Result {
  const answers = new Map<string, Result>();
  return (name) => (answers.has(name) ? answers : answers.set(name, ask(name))).get(name) as Result;
}

/** The language service takes a snapshot of every file for each program, and reads only those whose version is new. */
function lazySnapshot(read: () => string): TS.IScriptSnapshot {
  let text: string | undefined;
  return {
    getText: (start, end) => (text ??= read()).slice(start, end),
    getLength: () => (text ??= read()).length,
    getChangeRange: () => undefined,
  };
}

/** One tsconfig's language service, which sees the files on disk with some texts replaced. */
export class Project {
  private readonly service: TS.LanguageService;
  private texts: Texts = {};
  /** A hash of each replaced text, by its file's absolute path. */
  private versions = new Map<string, string>();
  /** The last two, by their version: the one before a batch of changes, and the one after. */
  private readonly programs = new Map<string, TypedProgram>();
  private translate: ReturnType<typeof vueTranslator> | undefined;
  private readonly vueScripts = new Map<string, VueScript>();

  constructor(
    private readonly repo: RepoFacts,
    readonly config: Tsconfig,
    overrides: TS.CompilerOptions,
    registry: TS.DocumentRegistry,
  ) {
    const options = { ...config.options, ...overrides };
    const host: TS.LanguageServiceHost & { useSourceOfProjectReferenceRedirect(): boolean } = {
      ...ts.sys,
      // Each new program asks about every file again, though the disk does not change.
      fileExists: remembered(fileExists),
      directoryExists: remembered(ts.sys.directoryExists),
      realpath: ts.sys.realpath && remembered(ts.sys.realpath),
      readFile: remembered(ts.sys.readFile),
      useCaseSensitiveFileNames: () => true,
      getCurrentDirectory: () => path.dirname(config.file),
      getCompilationSettings: () => options,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getScriptFileNames: () => config.parsed.fileNames.map(servedName),
      getProjectReferences: () => config.parsed.projectReferences,
      // As in an editor, a referenced project need not have been built.
      useSourceOfProjectReferenceRedirect: () => true,
      jsDocParsingMode: JSDOC_MODE,
      getProjectVersion: () => this.version,
      getScriptVersion: (file) => this.versions.get(sourceName(file)) ?? 'disk',
      getScriptKind: (file) => this.vueScript(file)?.kind ?? ts.ScriptKind.Unknown,
      getScriptSnapshot: (file) =>
        this.versions.has(sourceName(file)) || host.fileExists(file)
          ? lazySnapshot(() => this.vueScript(file)?.text ?? this.read(file) ?? '')
          : undefined,
    };
    this.service = ts.createLanguageService(host, registry);
  }

  private get version(): string {
    return JSON.stringify([...this.versions].sort());
  }

  private read(file: string): string | undefined {
    if (this.repo.tooDeep.has(file)) return 'export {};';
    return this.versions.has(file) ? this.texts[path.relative(this.repo.root, file)] : ts.sys.readFile(file);
  }

  private vueScript(served: string): VueScript | undefined {
    const file = sourceName(served);
    if (file === served) return undefined;
    const key = `${file} ${this.versions.get(file)}`;
    if (this.vueScripts.has(key)) return this.vueScripts.get(key);
    const text = this.read(file);
    if (text === undefined) return undefined;
    if (this.vueScripts.size > MAX_VUE_SCRIPTS) this.vueScripts.clear();
    this.translate ??= vueTranslator(this.config.file, this.config.options);
    return this.vueScripts.set(key, this.translate(file, text)).get(key);
  }

  /** The program with these texts. It stays usable when a later one is asked for. */
  withTexts(texts: Texts): TypedProgram {
    const held = Object.keys(texts)
      .map((name) => [path.join(this.repo.root, name), name] as const)
      .filter(([file]) => this.config.files.has(file));
    this.texts = texts;
    this.versions = new Map(held.map(([file, name]) => [file, hash('sha1', texts[name]!)]));
    const { version, programs } = this;
    const known = programs.get(version);
    programs.delete(version);
    if (!known && programs.size >= 2) programs.delete([...programs.keys()][0]!);
    return programs.set(version, known ?? this.build(texts)).get(version)!;
  }

  private build(texts: Texts): TypedProgram {
    const program = this.service.getProgram()!;
    const components = new Map(program.getSourceFiles().map((file) => [file, this.vueScript(file.fileName)]));
    return new TypedProgram(this.repo, this.config, program, texts, components);
  }

  close(): void {
    this.service.dispose();
  }
}
