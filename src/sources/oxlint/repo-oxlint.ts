import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { lastLines } from '../../system/command.js';
import { foldersAbove, readIfThere, writeWhole } from '../../system/files.js';
import { shortHash } from '../../system/hash.js';
import { parseJson } from '../../system/json.js';
import { groupBy, unique } from '../../system/lists.js';
import { packageAbove } from '../repo-packages.js';
import type { LintOutcome } from '../source.js';
import type { OxlintHome } from './homes.js';
import { LanguageServer } from './language-server.js';
import { isFatal, lintMessageOf, messagesOf, toFix, withErrorCounts, type Reported } from './messages.js';

export interface OxlintRequest {
  root: string;
  home: OxlintHome;
  /** A folder for the copy that type-aware rules read. */
  view: string;
  file: string;
  text: string;
  /** The texts that stand in for those on disk. */
  shown: Record<string, string>;
  isOnlyCounted: boolean;
}

const SUPPRESSIONS = 'oxlint-suppressions.json';
const READ_BY_RULES = /\.(jsonc?|vue|svelte|astro|[cm]?[jt]sx?)$|ignore$/;

/** Type-aware rules read other files from disk, even open ones. So they get a copy, in which texts can be replaced. */
function copyCode(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.name === '.git') mkdirSync(target);
    else if (entry.name === 'node_modules') symlinkSync(source, target);
    else if (entry.isDirectory()) copyCode(source, target);
    else if (entry.isFile() && READ_BY_RULES.test(entry.name)) copyFileSync(source, target);
  }
}

/** Vite+ brings its own oxlint. */
function packagesFor(root: string, { folder, isVitePlus }: OxlintHome): { oxlint: string; vitePlus?: string } {
  const name = isVitePlus ? 'vite-plus' : 'oxlint';
  const above = packageAbove(root, path.posix.join(folder, 'package.json'), name);
  if (above === undefined) throw new Error(`${name} is not installed. Add it to the devDependencies of the repo.`);
  const own = realpathSync(path.join(root, above, 'node_modules', name));
  if (!isVitePlus) return { oxlint: own };
  const inner = createRequire(path.join(own, 'package.json'))
    .resolve.paths('oxlint')!
    .map((place) => path.join(place, 'oxlint'))
    .find(existsSync);
  return { oxlint: inner ?? own, vitePlus: own };
}

function versionOf(folder: string): string {
  return (parseJson(readIfThere(path.join(folder, 'package.json')) ?? '{}') as { version: string }).version;
}

/** Runs in a confined child: drives the repo's oxlint in one folder, with the repo's config. */
export class RepoOxlint {
  private readonly servers = new Map<string, Promise<LanguageServer>>();
  private readonly program: string;
  private readonly env: NodeJS.ProcessEnv;
  private readonly engine: string;
  /** Where oxlint reads the repo's files. */
  private readonly place: string;
  private written: Record<string, string> = {};
  /** From the repo's root. */
  readonly files: Set<string>;
  /** The files in which the command line finds anything, or whose findings are suppressed. */
  private readonly withFindings: Set<string>;
  private readonly reported: Map<string, Reported[]>;

  constructor(
    private readonly root: string,
    private readonly home: OxlintHome,
    view: string,
  ) {
    if (home.problem) throw new Error(home.problem);
    const { oxlint, vitePlus } = packagesFor(root, home);
    this.program = path.join(oxlint, 'bin/oxlint');
    this.engine = `the repo's oxlint ${versionOf(oxlint)}`;
    const bins = foldersAbove(path.posix.join(home.folder, 'package.json')).map((folder) =>
      path.join(root, folder, 'node_modules/.bin'),
    );
    // Without that variable, oxlint passes over the config in vite.config.ts.
    this.env = {
      ...process.env,
      PATH: [path.dirname(process.execPath), ...bins, process.env.PATH].join(path.delimiter),
      ...(vitePlus && { VP_VERSION: versionOf(vitePlus) }),
    };
    this.place = home.isTypeAware ? path.join(view, shortHash(home.folder)) : root;
    if (home.isTypeAware) {
      rmSync(this.place, { recursive: true, force: true });
      copyCode(root, this.place);
      rmSync(path.join(this.place, home.folder, SUPPRESSIONS), { force: true });
    }

    const fromRoot = (file: string): string => path.posix.join(home.folder, file);
    this.files = new Set(this.run('--debug=files').split('\n').filter(Boolean).map(fromRoot));
    // One run for all files is far quicker than a request for each, and it fails on a config that the server would pass over.
    const output = this.run(
      '--format=json',
      ...(home.isTypeAware ? ['--type-aware'] : []),
      ...(home.reportsUnusedComments ? ['--report-unused-disable-directives'] : []),
    );
    const { diagnostics } = (parseJson(output.slice(output.indexOf('{'))) ?? {}) as {
      diagnostics?: Reported[];
    };
    const unusable = diagnostics?.find(({ code }) => code?.includes('tsconfig-error'));
    if (!diagnostics || unusable) throw new Error(unusable?.message ?? lastLines(output, 6));
    const text = readIfThere(path.join(root, home.folder, SUPPRESSIONS)) ?? '{}';
    this.reported = groupBy(diagnostics, ({ filename }) => fromRoot(filename));
    this.withFindings = new Set(
      [...diagnostics.map(({ filename }) => filename), ...Object.keys(parseJson(text) ?? {})].map(fromRoot),
    );
  }

  private run(...flags: string[]): string {
    const { config, tsconfig, folder } = this.home;
    const args = [
      this.program,
      ...(config ? ['--config', config] : []),
      ...(tsconfig ? ['--tsconfig', tsconfig] : []),
      ...flags,
    ];
    const { stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: path.join(this.place, folder),
      env: this.env,
      encoding: 'utf8',
      maxBuffer: 1e9,
    });
    return stdout || stderr;
  }

  /** Only two servers tell a fix from a suggestion: one offers both, and the other only fixes. */
  private server(fixKind: 'all' | 'safe_fix'): Promise<LanguageServer> {
    const { folder, config, tsconfig, isTypeAware, reportsUnusedComments } = this.home;
    const options = {
      fixKind,
      configPath: config,
      tsConfigPath: tsconfig,
      typeAware: isTypeAware,
      unusedDisableDirectives: reportsUnusedComments ? 'warn' : undefined,
    };
    if (!this.servers.has(fixKind))
      this.servers.set(fixKind, LanguageServer.start(this.program, path.join(this.place, folder), this.env, options));
    return this.servers.get(fixKind)!;
  }

  private show(shown: Record<string, string>): void {
    for (const file of unique([...Object.keys(this.written), ...Object.keys(shown)]))
      if (this.written[file] !== shown[file])
        writeWhole(path.join(this.place, file), shown[file] ?? readIfThere(path.join(this.root, file)) ?? '');
    this.written = shown;
  }

  async lint({ file, text: whole, shown, isOnlyCounted }: OxlintRequest): Promise<LintOutcome> {
    const onDisk = readIfThere(path.join(this.root, file));
    if (onDisk !== undefined && !this.files.has(file)) return { kind: 'ignored' };
    const text = whole.replace(/^\uFEFF/, '');
    const clean = {
      kind: 'linted' as const,
      messages: [],
      silenced: 0,
      hiddenErrors: 0,
      ownErrors: {},
      engine: this.engine,
    };
    // An empty text only asks whether the file is ignored.
    if (text === '' && onDisk !== '') return clean;
    const seesOthers = this.home.isTypeAware && Object.keys(shown).length > 0;
    if (text === onDisk && !seesOthers && !this.withFindings.has(file)) return clean;
    // Each request to a type-aware server builds the whole program.
    const isReported = isOnlyCounted && this.home.isTypeAware && text === onDisk && !seesOthers;
    const counted = isReported ? messagesOf(this.reported.get(file) ?? []) : undefined;
    if (counted) return { ...clean, ...withErrorCounts(counted), isOnlyCounted };
    if (this.home.isTypeAware) this.show({ ...shown, [file]: text });

    const filePath = path.join(this.place, file);
    const found = await (await this.server('all')).lint(filePath, text);
    const fatal = found.find(isFatal);
    if (fatal) return { kind: 'failed', why: `${fatal.message.split('\n')[0]} (line ${fatal.range.start.line + 1})` };
    const safe = found.some(({ offers }) => offers.length > 0)
      ? await (await this.server('safe_fix')).lint(filePath, text)
      : [];

    const messages = found.map((each) => {
      const fixes =
        safe.find(({ code, range }) => code === each.code && isDeepStrictEqual(range, each.range))?.offers ?? [];
      const suggested = each.offers.filter((edits) => !fixes.some((fix) => isDeepStrictEqual(fix, edits)));
      return {
        ...lintMessageOf(each),
        fix: fixes[0] && toFix(text, fixes[0]),
        suggestions: suggested.map((edits) => toFix(text, edits)),
      };
    });
    return { ...clean, ...withErrorCounts(messages) };
  }
}
