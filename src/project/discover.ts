import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { CHECKER_NAMES, checkerIn, CHECKERS, type CheckerName } from '../frameworks/checkers.js';
import { isTypeScript } from '../frameworks/file-types.js';
import { lintScriptName } from '../sources/eslint/lint-script.js';
import { quoteForShell } from '../system/command.js';
import { foldersAbove, writeWhole } from '../system/files.js';
import { unique } from '../system/lists.js';
import { membersOf, readJson, type Manifest } from './project.js';
import type { Runtime } from './runtime.js';

const OWN_TSCONFIG = '.git/nightmend-tsconfig.json';
const TYPE_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'types', 'tsc'];

/** Folders to find a check's commands in, as `npm run` would. Our own TypeScript comes last, for a repo that has none. */
export function checkPath(root: string, inherited: string | undefined): string {
  const ownTypeScript = path.join(
    path.dirname(createRequire(import.meta.url).resolve('typescript/package.json')),
    'bin',
  );
  const hasTsc = existsSync(path.join(root, 'node_modules/.bin/tsc'));
  // The relative one serves a check that starts with `cd`.
  return ['node_modules/.bin', path.join(root, 'node_modules/.bin'), inherited, !hasTsc && ownTypeScript]
    .filter(Boolean)
    .join(path.delimiter);
}

/** TypeScript without a tsconfig.json is still checked, by general settings. Only errors that a fix adds count. */
function generalTypeCheck(root: string, tracked: string[]): string[] {
  const files = tracked
    .filter((file) => isTypeScript(file) && !file.includes('node_modules/'))
    .map((file) => `../${file}`);
  if (files.every((file) => /[.-]d\.[cm]?ts$/.test(file))) return [];
  const compilerOptions = {
    strict: true,
    skipLibCheck: true,
    target: 'esnext',
    module: 'esnext',
    moduleResolution: 'bundler',
    jsx: 'preserve',
  };
  writeWhole(path.join(root, OWN_TSCONFIG), JSON.stringify({ compilerOptions, files }));
  return [`tsc --noEmit -p ${OWN_TSCONFIG}`];
}

type CheckKind = 'build' | 'types' | 'test' | 'lint';

/** One of the repo's checks. `command` runs in the repo's root. */
export interface Check {
  command: string;
  /** The folder whose files it checks. */
  folder: string;
  /** The framework's checker that it runs. */
  checker?: CheckerName;
}

/** A script's text, with that of the scripts which it runs. */
function textOfScript(scripts: Record<string, string>, command: string, seen: string[] = []): string {
  const names = Array.from(command.matchAll(/\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:.-]+)/g), ([, name]) => name!);
  const inner = names.filter((name) => Object.hasOwn(scripts, name) && !seen.includes(name));
  return [command, ...inner.map((name) => textOfScript(scripts, scripts[name]!, [...seen, name]))].join(' && ');
}

/** What can be told of a command that the owner wrote. */
export function readCheck(root: string, command: string): Check {
  const folder = path.posix.normalize(/^cd ['"]?([^\s'"]+?)\/?['"]? && /.exec(command)?.[1] ?? '.');
  const { scripts = {} } = readJson<Manifest>(root, folder, 'package.json') ?? {};
  return { command, folder, checker: checkerIn(textOfScript(scripts, command)) };
}

function commandIn(folder: string, command: string): string {
  return folder === '.'
    ? command
    : `cd ${/^\w[\w./@-]*$/.test(folder) ? folder : quoteForShell(`./${folder}`)} && ${command}`;
}

/** One package's checks, each as a command to run in the repo's root. */
function checksIn(root: string, folder: string, tool: string): Partial<Record<CheckKind, string>> {
  const { scripts = {}, devDependencies = {} } = readJson<Manifest>(root, folder, 'package.json') ?? {};
  const typeScript = TYPE_SCRIPTS.find((script) => scripts[script] && !/\s(-w|--watch)\b/.test(scripts[script]));
  const tsconfig = readJson<{ references?: unknown[] }>(root, folder, 'tsconfig.json');
  const tsc = `${devDependencies['vue-tsc'] ? 'vue-tsc' : 'tsc'} ${tsconfig?.references?.length ? '--build' : '--noEmit'}`;
  const lint = lintScriptName(scripts);
  const inFolder = (command: string): string => commandIn(folder, command);
  // `bun test` is Bun's own test runner, whatever the script says.
  const test = tool === 'bun' ? 'bun run test' : `${tool} test`;
  return {
    build: scripts.build && inFolder(`${tool} run build`),
    types: typeScript ? inFolder(`${tool} run ${typeScript}`) : tsconfig && inFolder(tsc),
    test: scripts.test && !scripts.test.includes('no test specified') ? inFolder(test) : undefined,
    lint: lint && inFolder(`${tool} run ${lint}`),
  };
}

/** The frameworks' checkers of one package: by its script, such as SvelteKit's `check`, or else run directly. */
function templateChecksIn(root: string, tracked: string[], folder: string, tool: string): Check[] {
  const { scripts = {}, dependencies, devDependencies } = readJson<Manifest>(root, folder, 'package.json') ?? {};
  return CHECKER_NAMES.flatMap((checker) => {
    const { inScript, package: name, commands } = CHECKERS[checker];
    const [script] = Object.keys(scripts)
      .filter(
        (each) => inScript.test(scripts[each]!) && !/\s(-w|--watch|--fix|--write)\b|\bbuild\b/.test(scripts[each]!),
      )
      .sort((a, b) => a.length - b.length);
    if (script)
      return {
        command: commandIn(folder, `${tool} run ${/^[\w:.-]+$/.test(script) ? script : quoteForShell(script)}`),
        folder,
        checker,
      };
    const files = tracked
      .filter((file) => foldersAbove(file).includes(folder))
      .map((file) => path.posix.relative(folder, file));
    return ({ ...dependencies, ...devDependencies }[name] ? commands(files) : []).map((own) => ({
      command: commandIn(folder, own.command),
      folder: path.posix.join(folder, own.folder),
      checker,
    }));
  });
}

/** npm runs the scripts where the repo's own package manager is not on this machine. */
function scriptRunner(project: string, managers: Runtime['managers']): string {
  const manager = managers[project];
  // Yarn 2 and later run no script without a lockfile, and the clone keeps none that git does not hold.
  return manager && !manager.problem && (manager.lockfile || !manager.isBerry) ? manager.name : 'npm';
}

/** If a monorepo's root has no script for a kind of check, each package's own is run. */
function commandsOf(root: string, tracked: string[], project: string, tool: string, kind: CheckKind): string[] {
  const own = checksIn(root, project, tool)[kind];
  // Nx keeps its tasks in project.json, or infers them.
  const isNx = kind !== 'types' && existsSync(path.join(root, project, 'nx.json'));
  if (isNx && !own) return [commandIn(project, `nx run-many --target=${kind} --skip-nx-cache --output-style=static`)];
  return own ? [own] : membersOf(root, project, tracked).flatMap((member) => checksIn(root, member, tool)[kind] || []);
}

/** What may write code that the ESLint config in `folder` loads, in turns: the scripts of an install, and then the build. */
export function generatorsOf(
  root: string,
  tracked: string[],
  project: string,
  folder: string,
  managers: Runtime['managers'],
): string[][] {
  const tool = scriptRunner(project, managers);
  const ofInstall = [...new Set([folder, project])].flatMap((place) => {
    const { scripts = {} } = readJson<Manifest>(root, place, 'package.json') ?? {};
    return ['postinstall', 'prepare']
      .filter((name) => scripts[name])
      .map((name) => commandIn(place, `${tool} run ${name}`));
  });
  return [ofInstall, commandsOf(root, tracked, project, tool, 'build')].filter((commands) => commands.length > 0);
}

/** Build, types, tests and lint, as far as these projects have them. Lint comes last, so that no other check sees what it writes. */
export function discoverChecks(
  root: string,
  tracked: string[],
  projects: string[],
  managers: Runtime['managers'] = {},
): Check[] {
  const all = (kind: CheckKind): string[] =>
    projects.flatMap((project) => commandsOf(root, tracked, project, scriptRunner(project, managers), kind));
  const types = all('types');
  const ofTemplates = projects.flatMap((project) =>
    [project, ...membersOf(root, project, tracked)].flatMap((folder) =>
      templateChecksIn(root, tracked, folder, scriptRunner(project, managers)),
    ),
  );
  const commands = [
    ...all('build'),
    ...(types.length > 0 ? types : generalTypeCheck(root, tracked)),
    ...ofTemplates.map(({ command }) => command),
    ...all('test'),
    ...all('lint'),
  ];
  return unique(commands).map(
    (command) => ofTemplates.find((check) => check.command === command) ?? { command, folder: '.' },
  );
}
