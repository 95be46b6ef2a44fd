import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quoteForShell, runCommand } from '../system/command.js';
import { Deadline } from '../system/deadline.js';
import { tryLock } from '../system/lock.js';
import { ownFile } from '../system/own-package.js';

export const RUNTIME = 'node-llama-cpp';
const { peerDependencies } = JSON.parse(readFileSync(ownFile('package.json'), 'utf8')) as {
  peerDependencies: Record<typeof RUNTIME, string>;
};
const RUNTIME_VERSION = peerDependencies[RUNTIME];
const INSTALL_TIMEOUT_MS = 15 * 60_000;
const BEST_GPU = `import('${RUNTIME}').then(async (it) => console.log('gpu=' + (await it.getLlamaGpuTypes('supported'))[0]))`;

function folderIn(modelsFolder: string): string {
  return path.join(modelsFolder, `${RUNTIME}-${RUNTIME_VERSION}`);
}

/** The runtime's entry file: in nightmend's home, or else installed beside nightmend as its peer. */
export function findRuntime(modelsFolder: string): string | undefined {
  const own = path.join(folderIn(modelsFolder), 'package.json');
  try {
    return createRequire(existsSync(own) ? own : import.meta.url).resolve(RUNTIME);
  } catch {
    return undefined;
  }
}

/** The builds for this processor and its best GPU. Left to itself, npm takes every GPU's and other processors' too. */
export function buildsFor(platform: string, arch: string, gpu: string | undefined): string[] {
  const system = { darwin: 'mac', win32: 'win' }[platform] ?? platform;
  const cpu = `@${RUNTIME}/${system}-${arch === 'arm' ? 'armv7l' : arch}`;
  if (system === 'mac') return [arch === 'arm64' ? `${cpu}-metal` : cpu];
  const forGpu = { cuda: ['cuda', 'cuda-ext'], vulkan: ['vulkan'] }[arch === 'x64' && gpu ? gpu : ''] ?? [];
  return [cpu, ...forGpu.map((suffix) => `${cpu}-${suffix}`)];
}

async function installInto(folder: string, deadline: Deadline): Promise<void> {
  const run = async (words: string[]): Promise<string> => {
    const { ok, timedOut, output } = await runCommand(words.map(quoteForShell).join(' '), {
      cwd: folder,
      timeoutMs: deadline.remainingMs,
      // A scheduled run's PATH may lack npm, which comes with Node.
      env: { PATH: [process.env.PATH, path.dirname(process.execPath)].join(path.delimiter) },
    });
    if (ok) return output;
    const said = output
      .replace(/^npm (error|ERR!)/gm, '')
      .trim()
      .split(/\s*\n\s*/)
      .slice(0, 3)
      .join('; ');
    throw new Error(`${RUNTIME} could not be installed (${timedOut ? 'it took too long' : said.slice(0, 200)})`);
  };
  // Its install script would compile a build where it finds none.
  const flags = ['--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund', '--loglevel=error', '--prefix=.'];
  const install = (names: string[]): Promise<string> =>
    run(['npm', 'install', ...flags, '--save-prod', ...names.map((name) => `${name}@${RUNTIME_VERSION}`)]);

  await writeFile(path.join(folder, 'package.json'), '{ "private": true }\n');
  await install([RUNTIME]);
  const gpu = /gpu=(\w+)/.exec(await run([process.execPath, '--eval', BEST_GPU]))?.[1];
  await install(buildsFor(process.platform, process.arch, gpu));
}

/** Installs the runtime into nightmend's home, whole or not at all, unless it is there. Returns its entry file. */
export async function ensureRuntime(
  modelsFolder: string,
  deadline = new Deadline(INSTALL_TIMEOUT_MS),
): Promise<string> {
  const folder = folderIn(modelsFolder);
  const partial = `${folder}.partial`;
  const remove = (target: string): Promise<void> => rm(target, { recursive: true, force: true });
  for (;;) {
    const entry = findRuntime(modelsFolder);
    if (entry) return entry;
    if (deadline.passed) throw new Error(`${RUNTIME} could not be installed in time`);
    const lock = await tryLock(folder);
    if (!lock) {
      await sleep(1000);
      continue;
    }
    try {
      await Promise.all([remove(folder), remove(partial)]);
      await mkdir(partial, { recursive: true });
      await installInto(partial, deadline);
      await rename(partial, folder);
      return createRequire(path.join(folder, 'package.json')).resolve(RUNTIME);
    } finally {
      await remove(partial).finally(() => lock.release());
    }
  }
}
