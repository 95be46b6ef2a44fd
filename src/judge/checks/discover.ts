import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { isTypeScript } from '../../lint/source.js';
import { writeWhole } from '../../system/files.js';
import { packageToolOf, readJson, type Manifest } from './project.js';

const OWN_TSCONFIG = '.git/nightmend-tsconfig.json';
const TYPE_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'types', 'tsc'];

/** Folders to find a check's commands in, as `npm run` would. Our own TypeScript comes last, for a repo that has none. */
export function checkPath(root: string, inherited: string | undefined): string {
  const ownTypeScript = path.join(
    path.dirname(createRequire(import.meta.url).resolve('typescript/package.json')),
    'bin',
  );
  const hasTsc = existsSync(path.join(root, 'node_modules/.bin/tsc'));
  return [path.join(root, 'node_modules/.bin'), path.dirname(process.execPath), inherited, !hasTsc && ownTypeScript]
    .filter(Boolean)
    .join(path.delimiter);
}

export function isTypeCheck(command: string): boolean {
  return /\btsc\b/.test(command) || TYPE_SCRIPTS.some((script) => command.endsWith(` ${script}`));
}

/** TypeScript without a tsconfig.json is still checked, by general settings. Only errors that a fix adds count. */
function typeCommand(root: string, tracked: string[]): string | undefined {
  const tsconfig = readJson<{ references?: unknown[] }>(root, 'tsconfig.json');
  if (tsconfig) return tsconfig.references?.length ? 'tsc --build' : 'tsc --noEmit';
  const files = tracked
    .filter((file) => isTypeScript(file) && !file.includes('node_modules/'))
    .map((file) => `../${file}`);
  if (files.every((file) => /[.-]d\.[cm]?ts$/.test(file))) return undefined;
  const compilerOptions = {
    strict: true,
    skipLibCheck: true,
    target: 'esnext',
    module: 'esnext',
    moduleResolution: 'bundler',
    jsx: 'preserve',
  };
  writeWhole(path.join(root, OWN_TSCONFIG), JSON.stringify({ compilerOptions, files }));
  return `tsc --noEmit -p ${OWN_TSCONFIG}`;
}

/** Build, types and tests, as far as the repo has them. Its lint script is left out, because some rewrite files. */
export function discoverChecks(root: string, tracked: string[]): string[] {
  const { scripts = {} } = readJson<Manifest>(root, 'package.json') ?? {};
  const { name } = packageToolOf(root);
  const typeScript = TYPE_SCRIPTS.find((script) => scripts[script] && !/\s(-w|--watch)\b/.test(scripts[script]));
  const types = typeScript ? `${name} run ${typeScript}` : typeCommand(root, tracked);
  const hasTests = scripts.test && !scripts.test.includes('no test specified');
  return [scripts.build && `${name} run build`, types, hasTests && `${name} test`].filter(
    (command): command is string => Boolean(command),
  );
}
