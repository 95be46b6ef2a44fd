import { createRequire } from 'node:module';
import { limitHeapGrowth, tuneV8 } from '../../system/v8-flags.js';
import { serve } from '../../system/worker.js';
import type { LintReply } from '../lint-cache.js';
import { loadedFiles } from '../loaded-files.js';
import { ReadFiles } from '../read-files.js';
import type { LintRequest } from './protocol.js';
import { RepoEslint } from './repo-eslint.js';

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

async function answer({ op, setup, file, text }: LintRequest): Promise<{ result: unknown; isLocal: boolean }> {
  const { root } = setup;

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
  const { root, folder, config, flags, nestedConfig } = request.setup;
  // An eslintrc file in any folder can load more code.
  const key = `${request.op} ${nestedConfig ?? folder} ${JSON.stringify(flags)} ${config !== 'flat' && Object.keys(createRequire(import.meta.url).cache).length}`;
  if (isLocal && !loaded.has(key)) loaded.set(key, loadedFiles(root));
  const { all } = reads;
  if (isLocal) return { result, sees: all === 'all' ? all : [...new Set([...loaded.get(key)!, ...all])].sort() };
  const { heapUsed } = process.memoryUsage();
  firstHeap ??= heapUsed;
  return { result, sees: 'all', isBloated: heapUsed > Math.max(MAX_HEAP_BYTES, 2 * firstHeap) };
});
