import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { shortHash } from './hash.js';

const require = createRequire(import.meta.url);
const manifest = require.resolve('nightmend/package.json');

export const VERSION = (require(manifest) as { version: string }).version;

export function ownFile(relativePath: string): string {
  return path.join(path.dirname(manifest), relativePath);
}

let build: string | undefined;

/** Changes with nightmend's code, its dependencies and Node. Installs from git share one version number. */
export function buildId(): string {
  const code = (): string[] =>
    readdirSync(ownFile('dist/src'), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.js'))
      .sort()
      .map((file) => readFileSync(ownFile(`dist/src/${file}`), 'utf8'));
  const tools = ['eslint', 'typescript-eslint', 'terser', 'esbuild'];
  const versionOf = (name: string): string => (require(`${name}/package.json`) as { version: string }).version;
  return (build ??= shortHash([process.version, tools.map(versionOf), code()]));
}
