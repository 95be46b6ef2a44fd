import path from 'node:path';
import { quoteForShell, runCommand } from '../system/command.js';
import { timeAllowed } from '../system/time-limit.js';
import type { InstallOptions } from './fresh-install.js';

const LOAD = 'process.dlopen({ exports: {} }, process.argv[1]); process.exit()';
const WRONG_NODE = /NODE_MODULE_VERSION|did not self-register|(undefined symbol|symbol not found).*_ZN\w*(v8|node)/i;

/** Built on this machine or fetched for it. A package's `prebuilds` hold other machines' too, and it picks among them. */
export function isBuiltAddon(file: string): boolean {
  return /\/build\/Release\/[^/]+\.node$/.test(file);
}

/** The package of the first addon that was built for another Node than the repo's commands run with. */
export async function builtForOtherNode(
  addons: string[],
  { root, runtime, sandbox }: InstallOptions,
): Promise<string | undefined> {
  for (const addon of addons) {
    const { output } = await runCommand([runtime.node.program, '-e', LOAD, addon].map(quoteForShell).join(' '), {
      cwd: root,
      timeoutMs: timeAllowed(30_000),
      confine: sandbox.confine({ readable: [root, ...runtime.readable] }),
    });
    if (WRONG_NODE.test(output)) return path.resolve(addon, '../../..').split('node_modules/').at(-1);
  }
  return undefined;
}
