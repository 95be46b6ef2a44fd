import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { AwakeTimer, timerDelay } from './deadline.js';
import { messageOf } from './errors.js';
import { ownFile } from './own-package.js';
import type { Confine } from './sandbox.js';
import { mask } from './secrets.js';
import { isPastTimeLimit, timeAllowed, TimeoutError } from './time-limit.js';

export interface WorkerOptions {
  /** The built script, from the package's root. */
  script: string;
  cwd?: string;
  env: Record<string, string>;
  /** The program that runs the script, if not the Node that runs us. */
  node?: string;
  execArgv?: string[];
  /** Goes to each new child before its first request. */
  setUp?: object;
  confine?: Confine;
  /** For one request. A run's time limit may leave less. */
  timeoutMs: number;
}

/** Of a run's time, so that one request that hangs leaves some for the others. */
const SHARE_FOR_A_REQUEST = 0.5;
const ENDED = 'the process ended before it answered';
const MAX_ERROR_OUTPUT = 16_000;

/** Node's last error, such as that it ran out of memory, or else the signal. */
function causeOfEnd({ signalCode }: ChildProcess, errorOutput: string): string {
  const cause = errorOutput.match(/^(\w*Error\b|FATAL ERROR|bwrap:).*/gm)?.at(-1) ?? signalCode;
  return cause ? ` (${mask(cause).slice(0, 200)})` : '';
}

type WorkerReply<Result> = { nightmend: true; result: Result } | { nightmend: true; error: string };

interface Waiting<Request, Result> {
  request: Request;
  resolve(result: Result): void;
  reject(error: Error): void;
}

/**
 * A long-lived child that answers requests in order. They are sent at once, so that it need not wait for us between two.
 * A crash or a timeout fails the one request, and a new child gets the rest.
 */
export class Worker<Request extends object, Result> {
  private child: ChildProcess | undefined;
  private readonly waiting: Waiting<Request, Result>[] = [];
  private timer: AwakeTimer | undefined;
  /** It hung past the run's time limit, so it is asked nothing more. */
  private lateTimeout: TimeoutError | undefined;

  constructor(private readonly options: WorkerOptions) {}

  get isRunning(): boolean {
    return this.child !== undefined;
  }

  /** How many requests wait for their answer. */
  get load(): number {
    return this.waiting.length;
  }

  ask(request: Request): Promise<Result> {
    if (this.lateTimeout) return Promise.reject(this.lateTimeout);
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ request, resolve, reject }) === 1) this.watch();
      this.send(request);
    });
  }

  async close(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    for (const { reject } of this.waiting.splice(0)) reject(new Error(ENDED));
    this.watch();
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  private send(request: Request): void {
    // A child that is gone says so by its exit.
    (this.child ??= this.start()).send(request, () => undefined);
  }

  /** Gives the oldest request its time. */
  private watch(): void {
    this.timer?.clear();
    if (this.waiting.length === 0) return;
    const timeoutMs = timerDelay(timeAllowed(this.options.timeoutMs, SHARE_FOR_A_REQUEST));
    this.timer = new AwakeTimer(() => {
      const error = new TimeoutError(`no answer in ${Math.round(timeoutMs / 100) / 10} s`);
      if (isPastTimeLimit()) {
        this.lateTimeout = error;
        for (const { reject } of this.waiting.splice(0)) reject(error);
      }
      this.abandon(error);
    }, timeoutMs);
  }

  /** A new child gets what still waits. */
  restart(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    this.watch();
    for (const { request } of this.waiting) this.send(request);
  }

  private abandon(error: Error): void {
    this.waiting.shift()?.reject(error);
    this.restart();
  }

  private start(): ChildProcess {
    const { script, cwd = '/', env, node = process.execPath, execArgv = [], confine = (argv) => argv } = this.options;
    const [program, ...args] = confine([node, ...execArgv, ownFile(script)]);
    const child = spawn(program!, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    if (this.options.setUp) child.send({ setUp: this.options.setUp }, () => undefined);
    let errorOutput = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      errorOutput = (errorOutput + text).slice(-MAX_ERROR_OUTPUT);
    });
    const kill = (): boolean => child.kill('SIGKILL');
    const onEnd = (): void => {
      process.off('exit', kill);
      // A process that the child started could hold the pipe open, and keep us from ending.
      child.stderr?.destroy();
      if (this.child === child) this.abandon(new Error(ENDED + causeOfEnd(child, errorOutput)));
    };
    process.once('exit', kill);
    return child
      .on('exit', onEnd)
      .on('error', onEnd)
      .on('message', (reply: WorkerReply<Result> | null) => {
        // The repo's code shares this channel, and some libraries announce themselves on it.
        if (!reply?.nightmend || this.child !== child) return;
        errorOutput = '';
        const asked = this.waiting.shift();
        this.watch();
        if ('error' in reply) asked?.reject(new Error(mask(reply.error)));
        else asked?.resolve(reply.result);
      });
  }
}

/** The child's side of a `Worker`. */
export function serve<Request, Result, SetUp = never>(
  handle: (request: Request, setUp: SetUp) => Promise<Result>,
): void {
  let setUp: SetUp;
  process.on('disconnect', () => process.exit());
  let queue: Promise<unknown> = Promise.resolve();
  process.on('message', (request: object) => {
    if ('setUp' in request) return void (setUp = request.setUp as SetUp);
    queue = queue
      .then(() => handle(request as Request, setUp))
      .then(
        (result): WorkerReply<Result> => ({ nightmend: true, result }),
        (error: unknown): WorkerReply<Result> => ({ nightmend: true, error: messageOf(error) }),
      )
      // An answer that is still on its way when the next request hangs would get the blame.
      .then((reply) => new Promise((resolve) => process.send?.(reply, resolve)));
  });
}
