import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { lintScriptName } from '../linter/lint-script.js';
import { isTypeScript } from '../syntax/source.js';
import { quoteForShell } from '../system/command.js';
import { writeWhole } from '../system/files.js';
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

/** npm runs the scripts where the repo's own package manager is not on this machine. */
function scriptRunner(project: string, managers: Runtime['managers']): string {
  const manager = managers[project];
  // Yarn 2 and later run no script without a lockfile, and the clone keeps none that git does not hold.
  return manager && !manager.problem && (manager.lockfile || !manager.isBerry) ? manager.name : 'npm';
}

/** Where a workspace's root lacks a kind of check, its packages' stand in. */
function commandsOf(root: string, tracked: string[], project: string, tool: string, kind: CheckKind): string[] {
  const own = checksIn(root, project, tool)[kind];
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
): string[] {
  const all = (kind: CheckKind): string[] =>
    projects.flatMap((project) => commandsOf(root, tracked, project, scriptRunner(project, managers), kind));
  const types = all('types');
  return [
    ...all('build'),
    ...(types.length > 0 ? types : generalTypeCheck(root, tracked)),
    ...all('test'),
    ...all('lint'),
  ];
}
