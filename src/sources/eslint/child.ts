import { createRequire } from 'node:module';
import path from 'node:path';
import { foldersAbove } from '../../system/files.js';
import { limitHeapGrowth, tuneV8 } from '../../system/v8-flags.js';
import { serve } from '../../system/worker.js';
import { loadedFiles } from '../loaded-files.js';
import type { LinterSetup, LintReply, LintRequest } from './protocol.js';
import { ReadFiles } from '../read-files.js';
import { RepoEslint, resolveFromRepo } from './repo-eslint.js';

interface Prettier {
  getFileInfo(file: string, options: object): Promise<{ ignored: boolean; inferredParser: string | null }>;
  resolveConfig(file: string, options: object): Promise<object | null>;
  format(text: string, options: object): Promise<string> | string;
}

const MAX_HEAP_BYTES = 0.5e9;
/** After the first typed lint, which tells how large one program of this repo is. */
let firstHeap: number | undefined;
const engines = new Map<string, Promise<RepoEslint>>();
/** By the kind of request and the config's folder. */
const loaded = new Map<string, string[]>();
const reads = new ReadFiles();
const environment = { ...process.env };
let variables: Record<string, string> = {};

/** Those that one lint script sets must not reach another's config. */
function useVariables(wanted: Record<string, string> = {}): void {
  for (const name of Object.keys(variables))
    if (name in environment) process.env[name] = environment[name];
    else delete process.env[name];
  Object.assign(process.env, (variables = wanted));
}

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
  const { root } = setup;
  if (op === 'format') return { result: await reads.during(root, () => format(setup, file, text)), isLocal: true };
  useVariables(setup.flags?.variables);
  const key = JSON.stringify(setup);
  // This loads the file's config.
  const isIgnored = await reads.during(root, async () => {
    if (!engines.has(key)) engines.set(key, RepoEslint.open(setup));
    return (await engines.get(key)!).ignores(file);
  });
  if (op === 'ignores') return { result: isIgnored, isLocal: true };
  const eslint = await engines.get(key)!;
  if (op === 'show') return { result: await eslint.show(file, text), isLocal: true };
  return reads.during(
    root,
    () => eslint.lint(file, text),
    ({ isLocal }) => isLocal,
  );
}

tuneV8();
serve(async (request: LintRequest): Promise<LintReply<unknown>> => {
  limitHeapGrowth();
  const { result, isLocal } = await answer(request);
  const { root, folder, config, flags } = request.setup;
  // An eslintrc file in any folder can load more code.
  const key = `${request.op} ${folder} ${JSON.stringify(flags)} ${config !== 'flat' && Object.keys(createRequire(import.meta.url).cache).length}`;
  if (isLocal && !loaded.has(key)) loaded.set(key, loadedFiles(root));
  const { all } = reads;
  if (isLocal) return { result, sees: all === 'all' ? all : [...new Set([...loaded.get(key)!, ...all])].sort() };
  const { heapUsed } = process.memoryUsage();
  firstHeap ??= heapUsed;
  return { result, sees: 'all', isBloated: heapUsed > Math.max(MAX_HEAP_BYTES, 2 * firstHeap) };
});
