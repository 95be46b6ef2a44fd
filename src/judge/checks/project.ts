import { existsSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfThere } from '../../system/files.js';

export interface Manifest {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  workspaces?: unknown;
}

export interface PackageTool {
  name: 'npm' | 'pnpm' | 'yarn';
  lockfile?: string;
  install: string;
}

const TOOLS: Required<PackageTool>[] = [
  { name: 'pnpm', lockfile: 'pnpm-lock.yaml', install: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', lockfile: 'yarn.lock', install: 'yarn install --frozen-lockfile' },
  {
    name: 'npm',
    lockfile: 'package-lock.json',
    install:
      'npm ci --include=dev --no-audit --no-fund || npm ci --include=dev --no-audit --no-fund --legacy-peer-deps',
  },
  { name: 'npm', lockfile: 'npm-shrinkwrap.json', install: 'npm ci --include=dev --no-audit --no-fund' },
];

export function packageToolOf(root: string): PackageTool {
  const locked = TOOLS.find(({ lockfile }) => existsSync(path.join(root, lockfile)));
  return locked ?? { name: 'npm', install: 'npm install --include=dev --no-audit --no-fund --no-package-lock' };
}

export function readJson<Content>(...file: string[]): Content | undefined {
  const text = readIfThere(path.join(...file));
  return text === undefined ? undefined : (parse(text, [], { allowTrailingComma: true }) as Content | undefined);
}
