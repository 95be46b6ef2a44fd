import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { CHECKERS, type TemplateCheck } from '../frameworks/checkers.js';
import type { CheckReport } from '../result/night.js';
import { lastLines, runCommand, type CommandResult } from '../system/command.js';
import { writeWhole } from '../system/files.js';
import type { Confine } from '../system/sandbox.js';
import { readStored } from '../system/stored.js';
import { checkPath } from './discover.js';
import { asLintResult, isLintCommand, lintEnvironment } from './lint-check.js';
import { canBeCompared, errorsIn, newErrors } from './listed-errors.js';
import { nodeForOwnCode, OWN_NODE } from './node-version.js';
import type { Runtime } from './runtime.js';

export interface CheckOptions {
  root: string;
  commands: string[];
  timeoutMs: number;
  confine?: Confine;
  runtime?: Runtime;
  templateChecks?: TemplateCheck[];
  /** Blanks out what the output quotes from files that git ignores. */
  hideIgnored?(text: string): string;
  /** The commands that the owner lets use the network, and their sandbox. */
  online?: { commands: string[]; confine: Confine };
  /** Where the results on the untouched commit are kept. */
  cacheFile: string;
  /** Texts that stand in for those of that commit. */
  overlay?: ReadonlyMap<string, string>;
  /** Gives the clone what only the checks need. Returns what it could not, as advice. */
  prepare?(): Promise<string | undefined>;
  /** Throws away whatever was written to the clone. */
  restore(): Promise<void>;
}

export interface Failure {
  command: string;
  summary: string;
}

const Baseline = z.object({
  ok: z.boolean(),
  timedOut: z.boolean(),
  couldNotRun: z.boolean().optional(),
  /** Its type errors and lint errors. */
  errors: z.array(z.string()),
  summary: z.string().optional(),
  needsNetwork: z.boolean().optional(),
  /** It is red, but its framework's checker came to its end. */
  hasCheckedAll: z.boolean().optional(),
});
type Baseline = z.infer<typeof Baseline>;

const FAILING =
  /^\s*(not ok|[✖✗✕×✘] |FAIL|● |\w*Error\b|(\[[\w:-]+\] ?)?(ERROR\b|error(\[\w+\])?: )|Module not found|(expected|actual): |\d+\) )/;
const ANNOUNCES =
  /^\W*(build failed( in \S+| with \d+ errors?)?|error during build|failed to (compile|build))[.:]?\s*$/i;

/** Node's errors without a network, and those of `next build` and `ng build`, which fetch a page's fonts. */
const NO_NETWORK =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|Failed to fetch .* from Google Fonts|Inlining of fonts failed/;

/** A failure in a few lines. */
export function summarise({ timedOut, output }: CommandResult, most = 4): string {
  if (timedOut) return 'it did not end in time';
  const typeErrors = output.split('\n').filter((line) => /\berror TS\d+:/.test(line));
  // TAP puts a long message on the lines after `error: |-`.
  const all = stripVTControlCharacters(output)
    .replace(/error: \|-\s+/g, 'error: ')
    .split('\n')
    .filter((line) => line.trim());
  // A line that only says that something failed is followed by the cause.
  const failures = all.filter(
    (line, index) => (FAILING.test(line) || ANNOUNCES.test(all[index - 1] ?? '')) && !ANNOUNCES.test(line),
  );
  const lines = [...new Set([...typeErrors, ...failures].map((line) => line.trim().slice(0, 200)))];
  const more = lines.length > most ? [`and ${lines.length - most} more such lines`] : [];
  return lines.length > 0 ? [...lines.slice(0, most), ...more].join('\n') : lastLines(output, most + 2);
}

export async function runInRepo(
  command: string,
  { root, timeoutMs, confine, runtime }: Pick<CheckOptions, 'root' | 'timeoutMs' | 'confine' | 'runtime'>,
  signal?: AbortSignal,
): Promise<CommandResult> {
  const env = { ...runtime?.env, PATH: checkPath(root, (runtime?.env ?? process.env).PATH), CI: 'true' };
  const options = { cwd: root, timeoutMs, confine, signal, env };
  if (!isLintCommand(command)) return runCommand(command, options);
  const forLint = lintEnvironment(root, env.PATH, nodeForOwnCode(runtime?.node ?? OWN_NODE));
  return asLintResult(root, await runCommand(command, { ...options, env: { ...env, ...forLint } }));
}

/** The repo's own checks, judged against how they fare on the untouched commit. */
export class Checks {
  private baselines: Record<string, Baseline> | undefined;
  private lacking: string | undefined;

  constructor(private readonly options: CheckOptions) {}

  get root(): string {
    return this.options.root;
  }

  get commands(): string[] {
    return this.options.commands;
  }

  private hasCheckedAll(command: string, output: string): boolean | undefined {
    const { checker } = this.options.templateChecks?.find((check) => check.command === command) ?? {};
    return checker && CHECKERS[checker].lastLine?.test(stripVTControlCharacters(output));
  }

  /** Whether a framework's checker would show an error that a fix adds. */
  async canVouch(command: string): Promise<boolean> {
    const { ok, errors, hasCheckedAll } = (await this.baseline())[command]!;
    return ok || (Boolean(hasCheckedAll) && errors.length > 0);
  }

  /** Runs commands in order on the clone with these contents, then puts the clone back. */
  async run(contents: Map<string, string>, commands: string[], signal?: AbortSignal): Promise<CommandResult[]> {
    const { root, restore, online, overlay = [], hideIgnored = String } = this.options;
    const results: CommandResult[] = [];
    try {
      this.lacking = await this.options.prepare?.();
      for (const [file, text] of [...overlay, ...contents]) await writeFile(path.join(root, file), text);
      for (const command of commands) {
        const { confine } = online?.commands.includes(command) ? online : this.options;
        const result = await runInRepo(command, { ...this.options, confine }, signal);
        results.push({ ...result, output: hideIgnored(result.output) });
      }
    } finally {
      await restore();
    }
    return results;
  }

  /** `afresh` sets the cached result aside, for when the machine may have changed under it. */
  async baseline(afresh = false): Promise<Record<string, Baseline>> {
    const { commands, cacheFile } = this.options;
    const stored = z.object(Object.fromEntries(commands.map((command) => [command, Baseline])));
    if (!afresh) this.baselines ??= readStored(cacheFile, stored);
    if (this.baselines && !afresh) return this.baselines;

    const first = await this.run(new Map(), commands);
    // A check that is red vouches for nothing, so a flaky one gets a second chance to be green.
    const mayBeFlaky =
      first.some(({ ok, timedOut, output }) => !ok && !timedOut && !canBeCompared(errorsIn(output))) &&
      !first.some(({ timedOut }) => timedOut);
    const second = mayBeFlaky ? await this.run(new Map(), commands) : first;
    const entries = commands.map((command, index) => {
      const result = first[index]!.ok ? first[index]! : second[index]!;
      const { ok, timedOut, output } = result;
      return [
        command,
        {
          ok,
          timedOut,
          couldNotRun: !ok && (result.couldNotRun || /\bMissing script\b/i.test(output)),
          errors: errorsIn(output),
          summary: ok ? undefined : summarise(result),
          hasCheckedAll: this.hasCheckedAll(command, output),
          needsNetwork: !ok && NO_NETWORK.test(output),
        },
      ] as const;
    });
    this.baselines = Object.fromEntries(entries);
    if (entries.every(([, { ok, errors }]) => ok || canBeCompared(errors)))
      writeWhole(cacheFile, JSON.stringify(this.baselines));
    return this.baselines;
  }

  /** What fails with these contents and did not before. `upTo` leaves out the checks after one; those before may build for it. */
  async newFailure(contents: Map<string, string>, upTo?: string): Promise<Failure | undefined> {
    const baselines = await this.baseline();
    const all = this.commands.slice(0, upTo === undefined ? undefined : this.commands.indexOf(upTo) + 1);
    const commands = all.filter((command) => !baselines[command]!.timedOut);
    for (const [index, result] of (await this.run(contents, commands)).entries()) {
      const command = commands[index]!;
      const before = baselines[command]!;
      if (result.ok || (!before.ok && before.errors.length === 0)) continue;
      const errors = errorsIn(result.output);
      const added = newErrors(before.errors, errors);
      if (added.length > 0) return { command, summary: [...new Set(added)].slice(0, 3).join('\n') };
      const hasStopped = before.hasCheckedAll && !this.hasCheckedAll(command, result.output);
      if (before.ok || errors.length === 0 || hasStopped) return { command, summary: summarise(result) };
    }
    return undefined;
  }

  /** Why a check vouches for nothing, since it may well pass outside the sandbox. */
  get notes(): string[] {
    const red = Object.entries(this.baselines ?? {})
      .filter(([, { ok, errors }]) => !ok && !canBeCompared(errors))
      .map(([command, { summary, needsNetwork }]) =>
        needsNetwork && !this.options.online?.commands.includes(command)
          ? `${command} fails before any fix, because it needs the network. To allow that, add ${JSON.stringify(command)} to "checksWithNetwork" in your config.`
          : `${command} fails before any fix: ${summary?.slice(0, 400) || 'it printed nothing'}`,
      );
    return red.length > 0 && this.lacking ? [...red, this.lacking] : red;
  }

  /** How each check stands, once the fixes have passed them. */
  report(): CheckReport[] {
    return Object.entries(this.baselines ?? {}).map(([command, { ok, errors, timedOut, couldNotRun }]) => ({
      command,
      outcome: ok ? 'passed' : canBeCompared(errors) ? 'no-new-errors' : 'already-red',
      ...((timedOut || couldNotRun) && { cause: timedOut ? 'timed-out' : 'could-not-run' }),
    }));
  }
}
