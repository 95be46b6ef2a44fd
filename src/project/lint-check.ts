import { chmodSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { quoteForShell, type CommandResult } from '../system/command.js';
import { writeWhole } from '../system/files.js';
import { ownFile } from '../system/own-package.js';

/** Among a lint check's errors when it failed for more than those that it listed. */
export const OTHER_FAILURE = 'the script: a step other than ESLint and Prettier fails';

export function isLintCommand(command: string): boolean {
  return /(^|[\s/:])(es|ox)?lint(:\S+|\.js)?(\s|$)/.test(command.replace(/^cd \S+ && /, ''));
}

/**
 * Has every Node process load lint-preload.ts. Scripts often set NODE_OPTIONS for more memory, and Yarn puts its own
 * `node` first on PATH, so both ways are taken.
 */
export function lintEnvironment(root: string, searchPath: string, program: string): Record<string, string> {
  const option = `--import=${pathToFileURL(ownFile('dist/src/project/lint-preload.js')).href}`;
  const node = path.join(root, '.git/nightmend-bin/node');
  writeWhole(node, `#!/bin/sh\nexec ${quoteForShell(program)} ${quoteForShell(option)} "$@"\n`);
  chmodSync(node, 0o700);
  return {
    PATH: path.dirname(node) + path.delimiter + searchPath,
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${option}`.trim(),
  };
}

/** One entry for each error, by file and rule, so that an error that only moved is the same error. */
export function lintErrorsIn(output: string): string[] {
  return [...output.matchAll(/lint found (\d+) × (.*)$/gm)].flatMap(([, count, what]) =>
    Array<string>(Number(count)).fill(what!),
  );
}

/** The preloaded script made the tools exit 0. This gives the check its true result. */
export function asLintResult(root: string, result: CommandResult): CommandResult {
  const listed = result.output
    .replaceAll(`${root}/:`, '.:')
    .replaceAll(`${root}/`, '')
    .replace(
      /\[warn\] (?!Code style issues|Ignored unknown)(.*\.\w+)$/gm,
      'lint found 1 × $1: not formatted by Prettier',
    );
  const hasOtherFailure = !result.ok && !result.timedOut && listed.includes('lint found ');
  const output =
    listed.replace(/^.*lint found 0 × .*\n?/gm, '') + (hasOtherFailure ? `\nlint found 1 × ${OTHER_FAILURE}` : '');
  return { ...result, output, ok: result.ok && lintErrorsIn(output).length === 0 };
}
