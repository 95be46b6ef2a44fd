import path from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfThere } from '../../system/files.js';
import { oxlintHomes } from '../oxlint/homes.js';
import { commandsOfScript, scriptsOf, type ScriptCommand } from '../script-commands.js';

const BIOME_CONFIG = /(^|\/)\.?biome\.jsonc?$/;

/** oxlint or Biome, where a repo lints with it and runs no ESLint. Biome that only formats is no linter. */
export function otherLinterOf(root: string, tracked: string[], packages: string[]): string | undefined {
  const commands = packages.flatMap((folder) =>
    Object.keys(scriptsOf(root, folder)).flatMap((script) => commandsOfScript(root, folder, script)),
  );
  const runs = (name: string): ScriptCommand[] => commands.filter(({ program }) => program.split('@')[0] === name);
  if (runs('eslint').length > 0) return undefined;
  if (oxlintHomes(root, tracked).length > 0) return 'oxlint';

  const configs = tracked
    .filter((file) => BIOME_CONFIG.test(file))
    .map((file) => parse(readIfThere(path.join(root, file)) ?? '') as { linter?: { enabled?: boolean } } | undefined);
  const lints =
    configs.length > 0
      ? configs.some((config) => config?.linter?.enabled !== false)
      : runs('biome').some(({ args }) => ['lint', 'check', 'ci'].includes(args[0] ?? ''));
  return lints ? 'Biome' : undefined;
}
