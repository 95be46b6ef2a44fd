import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { AwakeTimer } from './deadline.js';
import type { Confine } from './sandbox.js';
import { environmentWithoutSecrets, mask } from './secrets.js';

export interface CommandOptions {
  cwd: string;
  timeoutMs: number;
  env?: Record<string, string | undefined>;
  input?: string;
  confine?: Confine;
  signal?: AbortSignal;
}

export interface CommandResult {
  ok: boolean;
  timedOut: boolean;
  /** The shell found no such program, or could not execute it. */
  couldNotRun?: boolean;
  output: string;
}

const KEPT_OUTPUT = 4_000_000;
const groups = new Set<number>();

function killGroup(pid: number): void {
  groups.delete(pid);
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has ended by itself.
  }
}

process.on('exit', () => groups.forEach(killGroup));

/** Runs a shell command without our secrets. Whatever it starts ends with it. */
export function runCommand(
  command: string,
  { cwd, timeoutMs, env, input, signal, confine = (argv) => argv }: CommandOptions,
): Promise<CommandResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const [program, ...args] = confine(['/bin/sh', '-c', command]);
    const child = spawn(program!, args, {
      cwd,
      detached: true,
      env: { ...environmentWithoutSecrets(), ...env },
    });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;
    groups.add(pid);
    child.stdin.on('error', () => undefined).end(input);

    let output = '';
    let timedOut = false;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => (output = (output + chunk).slice(-KEPT_OUTPUT)));
    }
    const timer = new AwakeTimer(() => {
      timedOut = true;
      killGroup(pid);
    }, timeoutMs);
    const cancel = (): void => killGroup(pid);
    signal?.addEventListener('abort', cancel);
    child.on('exit', () => {
      signal?.removeEventListener('abort', cancel);
      timer.clear();
      killGroup(pid);
      // A daemon that left the group can hold the pipes open for good.
      setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), 2000).unref();
    });
    child.on('close', (code) =>
      resolve({
        ok: code === 0,
        timedOut,
        couldNotRun: code === 126 || code === 127,
        output: mask(stripVTControlCharacters(output)),
      }),
    );
  });
}

export function quoteForShell(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** Without the frames of a stack trace, which would crowd out its message. */
export function lastLines(output: string, count: number): string {
  return output
    .trim()
    .split('\n')
    .filter((line) => !/^\s+at .*(:\d+:\d+\)?|\))$/.test(line))
    .slice(-count)
    .join('\n')
    .slice(-200 * count);
}
