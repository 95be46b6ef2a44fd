import path from 'node:path';
import { parseArgs } from 'node:util';
import ignore from 'ignore';
import picomatch from 'picomatch';
import { foldersAbove, isInside, readIfThere } from '../../system/files.js';
import { groupBy } from '../../system/lists.js';
import { commandsOfScript, scriptsOf, type ScriptCommand } from '../script-commands.js';

/** A folder in which the repo runs oxlint, and how. */
export interface OxlintHome {
  folder: string;
  /** From the repo's root. Empty for the whole folder. */
  paths: string[];
  ignorePatterns: string[];
  config?: string;
  tsconfig?: string;
  isTypeAware: boolean;
  reportsUnusedComments: boolean;
  /** The config is the `lint` key of vite.config.ts. */
  isVitePlus: boolean;
  /** Why the language server cannot find what the script finds. */
  problem?: string;
}

const CONFIG = /(^|\/)(\.?oxlintrc\.jsonc?|oxlint\.config\.[cm]?[jt]s)$/;
const WITH_VALUE = [
  'config',
  'tsconfig',
  'ignore-pattern',
  'ignore-path',
  'format',
  'threads',
  'max-warnings',
  'allow',
  'warn',
  'deny',
  'report-unused-disable-directives-severity',
];
const SHORT: Record<string, string> = { config: 'c', format: 'f', allow: 'A', warn: 'W', deny: 'D' };

/** Returns `undefined` for a command that does not run oxlint. */
function argumentsOf({ program, args }: ScriptCommand): string[] | undefined {
  if (program.split('@')[0] === 'oxlint') return args;
  return program === 'vp' && /^(lint|check)$/.test(args[0] ?? '') ? args.slice(1) : undefined;
}

function isTypeAwareIn(root: string, files: string[]): boolean {
  return files.some((file) => /\btypeAware["']?\s*:\s*true/.test(readIfThere(path.join(root, file)) ?? ''));
}

/** One of several calls may leave out the slow rules, so what any of them turns on counts. */
function homeOf(root: string, folder: string, calls: ScriptCommand[], configs: string[]): OxlintHome {
  const options = Object.fromEntries(
    WITH_VALUE.map((name) => [
      name,
      { type: 'string', multiple: true, ...(SHORT[name] && { short: SHORT[name] }) } as const,
    ]),
  );
  const parsed = calls.map((call) =>
    parseArgs({ args: argumentsOf(call), options, strict: false, allowPositionals: true }),
  );
  const all = (name: string): string[] => parsed.flatMap(({ values }) => values[name] ?? []).map(String);
  const isVitePlus = calls.some(({ program }) => program === 'vp');
  const [config] = all('config');
  const paths = parsed.map(({ positionals }) => positionals.filter((word) => !word.includes('$')));
  const [ruleFlag] = ['allow', 'warn', 'deny'].flatMap(all).filter((name) => name !== 'warnings');
  return {
    folder,
    paths: paths.some(({ length }) => length === 0) ? [] : paths.flat().map((place) => path.posix.join(folder, place)),
    ignorePatterns: all('ignore-pattern'),
    config,
    tsconfig: all('tsconfig')[0],
    isTypeAware:
      all('type-aware').length > 0 ||
      isTypeAwareIn(root, [
        ...configs,
        ...[config ?? [], isVitePlus ? 'vite.config.ts' : []].flat().map((file) => path.posix.join(folder, file)),
      ]),
    reportsUnusedComments:
      [...all('report-unused-disable-directives'), ...all('report-unused-disable-directives-severity')].length > 0,
    isVitePlus,
    problem:
      ruleFlag &&
      `its script sets ${ruleFlag} by a flag, which oxlint's language server does not take. Move that into its config.`,
  };
}

/** The folders whose scripts run oxlint, or else the packages that hold its configs. */
export function oxlintHomes(root: string, tracked: string[]): OxlintHome[] {
  const own = tracked.filter((file) => !file.includes('node_modules/'));
  const manifests = own.filter((file) => path.basename(file) === 'package.json');
  const packages = manifests.map((file) => path.posix.dirname(file));
  const calls = manifests
    .filter((file) => /oxlint|\bvp /.test(readIfThere(path.join(root, file)) ?? ''))
    .map((file) => path.posix.dirname(file))
    .flatMap((folder) =>
      Object.keys(scriptsOf(root, folder)).flatMap((script) => commandsOfScript(root, folder, script)),
    )
    .filter(argumentsOf);
  const byFolder = groupBy(calls, ({ folder }) => folder);
  const configs = own.filter((file) => CONFIG.test(file));
  for (const above of configs.map(foldersAbove))
    if (!above.some((folder) => byFolder.has(folder)))
      byFolder.set(above.find((folder) => packages.includes(folder)) ?? '.', []);
  return [...byFolder].map(([folder, inFolder]) =>
    homeOf(
      root,
      folder,
      inFolder,
      configs.filter((file) => foldersAbove(file).includes(folder)),
    ),
  );
}

/** The nearest home whose script covers a file. */
export function homeFor(homes: OxlintHome[], file: string): OxlintHome | undefined {
  const covers = ({ folder, paths, ignorePatterns }: OxlintHome): boolean =>
    (paths.length === 0 || paths.some((place) => isInside(place, file) || picomatch.isMatch(file, place))) &&
    !ignore.default().add(ignorePatterns).ignores(path.posix.relative(folder, file));
  return foldersAbove(file)
    .flatMap((above) => homes.filter(({ folder }) => folder === above))
    .find(covers);
}
