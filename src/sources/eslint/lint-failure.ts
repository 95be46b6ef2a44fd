import type { Rules } from '../../config/schema.js';
import { messageOf, RunError, UsageError } from '../../system/errors.js';
import { isPastTimeLimit, TimeoutError } from '../../system/time-limit.js';

/**
 * Why a file was not linted, with an error if other files are left out for the same cause. Throws where the night
 * cannot go on. `folder` is that of the file's config.
 */
export function explainLintFailure(
  file: string,
  cause: unknown,
  folder: string,
  rules: Rules,
): { why: string; error?: RunError } {
  const why = messageOf(cause).trim();
  if (cause instanceof TimeoutError) {
    // The files that waited behind the one that hung are left for a later night.
    const error = isPastTimeLimit()
      ? new TimeoutError(`ESLint hung on ${file}: ${why}.`, 'Add the file to "exclude", or raise "limits.minutes".')
      : undefined;
    return { why: `ESLint hung: ${why}`, error };
  }
  const adopted = Object.keys(rules).find((ruleId) => why.includes(`"${ruleId}"`));
  if (adopted)
    throw new UsageError(
      'bad-rule',
      `ESLint refuses "${adopted}": ${why}`,
      'Correct or remove it under "rules" in the nightmend config.',
    );
  const where =
    folder === '.' ? 'a fresh clone of the repo' : `${folder}, with its dependencies installed in your checkout`;
  const error = new RunError(
    'eslint',
    `ESLint could not lint ${file}: ${why}`,
    `Make \`npx eslint .\` work in ${where}.`,
  );
  if (folder === '.') throw error;
  return { why: `ESLint does not work in ${folder}: ${why.split('\n')[0]}`, error };
}
