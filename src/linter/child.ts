import { createRequire } from 'node:module';
import path from 'node:path';
import { foldersAbove } from '../system/files.js';
import { serve } from '../system/worker.js';
import { loadedFiles } from './loaded-files.js';
import type { LinterSetup, LintReply, LintRequest } from './protocol.js';
import { RepoEslint, resolveFromRepo } from './repo-eslint.js';

interface Prettier {
  getFileInfo(file: string, options: object): Promise<{ ignored: boolean; inferredParser: string | null }>;
  resolveConfig(file: string, options: object): Promise<object | null>;
  format(text: string, options: object): Promise<string> | string;
}

const MAX_HEAP_BYTES = 1.2e9;
/** After the first typed lint, which tells how large one program of this repo is. */
let firstHeap: number | undefined;
const engines = new Map<string, Promise<RepoEslint>>();
/** By the kind of request and the config's folder. */
const loaded = new Map<string, string[]>();

async function format({ root }: LinterSetup, file: string, text: string): Promise<string | null> {
  const entry = resolveFromRepo(root, file, 'prettier');
  if (!entry) return null;
  const prettier = createRequire(import.meta.url)(entry) as Prettier;
  const filepath = path.join(root, file);
  for (const folder of foldersAbove(file)) {
    const ignorePath = path.join(root, folder, '.prettierignore');
    const { ignored, inferredParser } = await prettier.getFileInfo(filepath, { ignorePath });
    if (ignored || !inferredParser) return null;
  }
  return prettier.format(text, { ...(await prettier.resolveConfig(filepath, { editorconfig: true })), filepath });
}

async function answer({ op, setup, file, text }: LintRequest): Promise<{ result: unknown; isLocal: boolean }> {
  if (op === 'format') return { result: await format(setup, file, text), isLocal: true };
  const key = `${setup.config} ${setup.folder}`;
  if (!engines.has(key)) engines.set(key, RepoEslint.open(setup));
  const eslint = await engines.get(key)!;
  if (op === 'show') return { result: await eslint.show(file, text), isLocal: true };
  return op === 'lint' ? eslint.lint(file, text) : { result: await eslint.ignores(file), isLocal: true };
}

serve(async (request: LintRequest): Promise<LintReply<unknown>> => {
  const { result, isLocal } = await answer(request);
  const { root, folder, config } = request.setup;
  // An eslintrc file in any folder can load more code.
  const key = `${request.op} ${folder} ${config === 'eslintrc' && Object.keys(createRequire(import.meta.url).cache).length}`;
  if (isLocal && !loaded.has(key)) loaded.set(key, loadedFiles(root));
  if (isLocal) return { result, sees: loaded.get(key)! };
  const { heapUsed } = process.memoryUsage();
  firstHeap ??= heapUsed;
  return { result, sees: 'all', isBloated: heapUsed > Math.max(MAX_HEAP_BYTES, 4 * firstHeap) };
});
