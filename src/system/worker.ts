import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from './errors.js';
import { ownFile } from './own-package.js';
import type { Confine } from './sandbox.js';
import { mask } from './secrets.js';

export interface WorkerOptions {
  /** The built script, from the package's root. */
  script: string;
  cwd?: string;
  env: Record<string, string>;
  execArgv?: string[];
  confine?: Confine;
  timeoutMs: number;
}

type Reply<Result> = { nightmend: true; result: Result } | { nightmend: true; error: string };

/** A long-lived child that answers one request at a time. After a crash or a timeout, the next request starts a new one. */
export class Worker<Request extends object, Result> {
  private child: ChildProcess | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: WorkerOptions) {}

  ask(request: Request): Promise<Result> {
    const answer = this.queue.then(() => this.exchange(request));
    this.queue = answer.catch(() => undefined);
    return answer;
  }

  async close(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  private start(): ChildProcess {
    const { script, cwd = '/', env, execArgv = [], confine = (argv) => argv } = this.options;
    const [program, ...args] = confine([process.execPath, ...execArgv, ownFile(script)]);
    const child = spawn(program!, args, { cwd, env, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    const kill = (): boolean => child.kill('SIGKILL');
    process.once('exit', kill);
    child.once('exit', () => {
      process.off('exit', kill);
      if (this.child === child) this.child = undefined;
    });
    return child;
  }

  private exchange(request: Request): Promise<Result> {
    const child = (this.child ??= this.start());
    return new Promise((resolve, reject) => {
      const finish = (): void => {
        clearTimeout(timer);
        child.off('message', onMessage).off('exit', onExit).off('error', onExit);
      };
      const abandon = (why: string): void => {
        finish();
        this.child = undefined;
        child.kill('SIGKILL');
        reject(new Error(why));
      };
      const onExit = (): void => abandon('the process ended before it answered');
      const onMessage = (reply: Reply<Result> | null): void => {
        // The repo's code shares this channel, and some libraries announce themselves on it.
        if (!reply?.nightmend) return;
        finish();
        if ('error' in reply) reject(new Error(mask(reply.error)));
        else resolve(reply.result);
      };
      const { timeoutMs } = this.options;
      const timer = setTimeout(() => abandon(`no answer in ${timeoutMs / 1000} s`), timeoutMs);
      child.on('message', onMessage).on('exit', onExit).on('error', onExit);
      child.send(request);
    });
  }
}

/** The child's side of a `Worker`. */
export function serve<Request, Result>(handle: (request: Request) => Promise<Result>): void {
  process.on('disconnect', () => process.exit());
  process.on('message', (request) => {
    handle(request as Request).then(
      (result) => process.send?.({ nightmend: true, result }),
      (error: unknown) => process.send?.({ nightmend: true, error: messageOf(error) }),
    );
  });
}
