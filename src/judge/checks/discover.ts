import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { packageToolOf, readJson, type Manifest } from './project.js';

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

/** Build, types and tests, as far as the repo has them. Its lint script is left out, because some rewrite files. */
export async function discoverChecks(root: string): Promise<string[]> {
  const { scripts = {} } = (await readJson<Manifest>(root, 'package.json')) ?? {};
  const tsconfig = await readJson<{ references?: unknown[] }>(root, 'tsconfig.json');
  const { name } = packageToolOf(root);
  const typeScript = TYPE_SCRIPTS.find((script) => scripts[script] && !/\s(-w|--watch)\b/.test(scripts[script]));
  const tsc = tsconfig?.references?.length ? 'tsc --build' : 'tsc --noEmit';
  const hasTests = scripts.test && !scripts.test.includes('no test specified');
  return [
    scripts.build && `${name} run build`,
    typeScript ? `${name} run ${typeScript}` : tsconfig && tsc,
    hasTests && `${name} test`,
  ].filter((command): command is string => Boolean(command));
}
