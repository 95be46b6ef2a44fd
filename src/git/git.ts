import { simpleGit } from 'simple-git';
import { timerDelay } from '../system/deadline.js';
import { messageOf, RunError } from '../system/errors.js';
import { mask } from '../system/secrets.js';
import { killDescendants } from '../system/signals.js';
import { isPastTimeLimit, timeAllowed, TimeoutError } from '../system/time-limit.js';

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export interface GitSetup {
  config?: Record<string, string>;
  env?: Record<string, string>;
  /** For each command, if it should be less than the rest of the run. */
  longestMs?: number;
}

// What git needs to find its config, keys, certificates and proxy. Tokens, editors and GIT_DIR stay behind.
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_\w+|CURL_CA_BUNDLE|GIT_(SSL_\w+|SSH(_COMMAND|_VARIANT)?|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH))$/i;
const ALWAYS = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_LFS_SKIP_SMUDGE: '1',
};
const SILENCE_MS = 10 * 60_000;
/** Once the time is up, git still has to commit and push what was fixed. */
const AFTER_THE_LIMIT_MS = 60_000;

/** git in one folder, through simple-git. Config travels in the environment, so a token is never in argv or on disk. */
export class Git {
  private readonly env: Record<string, string>;

  constructor(
    readonly folder: string,
    private readonly setup: GitSetup = {},
  ) {
    const config = Object.entries(setup.config ?? {});
    this.env = {
      ...Object.fromEntries(
        Object.entries(process.env).filter(
          (entry): entry is [string, string] => INHERITED.test(entry[0]) && entry[1] !== undefined,
        ),
      ),
      ...ALWAYS,
      ...setup.env,
      GIT_CONFIG_COUNT: String(config.length),
      ...Object.fromEntries(
        config.flatMap(([key, value], index) => [
          [`GIT_CONFIG_KEY_${index}`, key],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
    };
  }

  with({ config, env, longestMs }: GitSetup): Git {
    return new Git(this.folder, {
      config: { ...this.setup.config, ...config },
      env: { ...this.setup.env, ...env },
      longestMs,
    });
  }

  /** Resolves whatever the exit code. simple-git waits 50 ms after a command that printed nothing, so `--quiet` costs time. */
  async attempt(args: string[], input?: string): Promise<GitResult> {
    const abort = new AbortController();
    const allowedMs = timerDelay(
      isPastTimeLimit() ? AFTER_THE_LIMIT_MS : timeAllowed(this.setup.longestMs ?? Infinity),
    );
    const began = Date.now();
    const stop = (): void => {
      killDescendants(args.join(' '));
      abort.abort();
    };
    const [deadline, silence] = [setTimeout(stop, allowedMs), setTimeout(stop, SILENCE_MS)];
    try {
      return await this.run(args, input, abort.signal, () => silence.refresh());
    } catch (error) {
      if (!abort.signal.aborted) throw error;
      throw new TimeoutError(
        `git ${args[0]} did not end in ${Math.round((Date.now() - began) / 1000)} s.`,
        'Check that `git fetch origin` ends in the checkout, or raise "limits.minutes".',
      );
    } finally {
      clearTimeout(deadline);
      clearTimeout(silence);
    }
  }

  private async run(
    args: string[],
    input: string | undefined,
    abort: AbortSignal,
    onOutput: () => void,
  ): Promise<GitResult> {
    let result: GitResult | undefined;
    try {
      await simpleGit({
        baseDir: this.folder,
        allowEnvironment: Object.keys(this.env),
        allowConfig: Object.keys(this.setup.config ?? {}),
        completion: { onClose: true, onExit: 2000 },
        abort,
        input: () => input,
        // Left to itself, simple-git takes a failure with nothing on stderr for a success.
        errors: (error, { exitCode, stdOut, stdErr }) => {
          if (error && error.constructor.name === 'GitPluginError') return error;
          result = {
            code: exitCode,
            stdout: Buffer.concat(stdOut).toString(),
            stderr: mask(Buffer.concat(stdErr).toString().trim()),
          };
          return undefined;
        },
      })
        .env(this.env)
        .outputHandler((_command, stdout, stderr) => [stdout, stderr].forEach((stream) => stream.on('data', onOutput)))
        .raw(args);
    } catch (error) {
      throw new RunError(
        'git',
        `git ${args[0]} could not run: ${mask(messageOf(error))}`,
        'Check that git 2.31 or later is installed and on PATH.',
      );
    }
    abort.throwIfAborted();
    if (!result || result.code < 0)
      throw new RunError(
        'git',
        `git ${args[0]} could not run. ${result?.stderr.split('\n')[0] ?? ''}`,
        'Check that git 2.31 or later is installed and on PATH.',
      );
    return result;
  }

  async output(args: string[], input?: string): Promise<string> {
    const result = await this.attempt(args, input);
    if (result.code !== 0) throw this.failure(args, result);
    return result.stdout;
  }

  async line(args: string[], input?: string): Promise<string> {
    return (await this.output(args, input)).trim();
  }

  /** For a command that was given `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.output(args)).split('\0').filter(Boolean);
  }

  /** For commands that say "no" with exit code 1. Any other failure is no answer, and throws. */
  async lookUp(args: string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    if (result.code > 1) throw this.failure(args, result);
    return result.code === 0 ? result.stdout.trim() : undefined;
  }

  private failure(args: string[], { code, stderr }: GitResult): RunError {
    return new RunError(
      'git',
      `git ${args[0]} failed in ${this.folder}: ${stderr || `exit code ${code}`}`,
      'Run again. If that folder is under nightmend\'s "clones", it is safe to delete.',
    );
  }
}
