import path from 'node:path';
import type { Checks } from '../project/checks.js';
import { isTestCommand } from '../project/filter.js';
import { refuse, type Refusal } from '../result/reasons.js';

/**
 * Why a type may not be claimed in a test file: the test is not known to pass. A red test command counts against the
 * files that it names, or against all if it names none. An owner who sets `checks` to nothing answers for the tests.
 */
export async function checkTestPasses(checks: Checks, file: string): Promise<Refusal | undefined> {
  const unknown = (why: string): Refusal =>
    refuse(
      'no-evidence',
      `An unchecked type is allowed only in a test that passes, and ${why}.`,
      'Make the test pass, or name its command in "checks".',
    );
  if (checks.commands.length === 0) return undefined;
  const runsIt = (command: string): boolean =>
    file.startsWith(`${/^cd (\S+) && /.exec(command)?.[1]?.concat('/') ?? ''}`);
  const commands = checks.commands.filter((command) => isTestCommand(command) && runsIt(command));
  if (commands.length === 0) return unknown('no check runs the tests');
  if (/\be2e\b/.test(file) && !commands.some((command) => command.includes('e2e')))
    return unknown('no check runs the end-to-end tests');
  const baselines = await checks.baseline();
  const failing = commands.find((command) => {
    const { ok, failingFiles = [] } = baselines[command]!;
    return (
      !ok &&
      (failingFiles.length === 0 ||
        failingFiles.some((name) => `/${file}`.endsWith(`/${path.posix.normalize(name)}`) || name.endsWith(`/${file}`)))
    );
  });
  return failing === undefined ? undefined : unknown(`${failing} fails`);
}
