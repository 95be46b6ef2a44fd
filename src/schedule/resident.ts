import { fork, type ChildProcess } from 'node:child_process';
import cron from 'node-cron';
import { findHome } from '../config/home.js';
import { isHeld, tryLock } from '../system/lock.js';
import { ownFile } from '../system/own-package.js';
import { describeEntry, readHistory } from './history.js';
import type { TriggerAnswer } from './one-shot.js';
import { isOwed, nightLockName, readState, residentLockName, showWallTime } from './state.js';

// This process lives for months, so it loads no config, no git and no PM2 library. The one-shots that it starts do.

const TICK = '*/10 * * * * *';
/** PM2's own cron gets this long to start the night. */
const GRACE_MS = 15_000;
/** A one-shot that ends with the night still owed is not started again for this long. */
const REST_MS = 10_000;

const home = findHome(process.env);
let catchingUp = false;

function startOneShot(...args: string[]): ChildProcess {
  // PM2's variables and channel are this process's own.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(pm_|axm_|NODE_APP_INSTANCE)/.test(name)),
  );
  return fork(ownFile('dist/jobs/nightly.js'), args, { env, execArgv: [] }).on('error', (error) =>
    console.error(error.message),
  );
}

async function tick(): Promise<void> {
  if (catchingUp || !isOwed(readState(home), new Date(Date.now() - GRACE_MS)) || (await isHeld(nightLockName(home))))
    return;
  catchingUp = true;
  startOneShot('catch-up').on('close', () => setTimeout(() => (catchingUp = false), REST_MS));
}

function sweep(repo: string | undefined): Promise<TriggerAnswer> {
  return new Promise((resolve) => {
    startOneShot('trigger', ...(repo ? [repo] : []))
      .once('message', (answer) => resolve(answer as TriggerAnswer))
      .once('close', () => resolve({ status: 'error', message: 'The run did not start. See `pm2 logs nightmend`.' }));
  });
}

async function status(): Promise<object> {
  const last = readHistory(home, 2).at(-1);
  const due = readState(home)?.due;
  return {
    running: await isHeld(nightLockName(home)),
    last: last ? `${describeEntry(last)} (${last.repo})` : 'never',
    next: due ? showWallTime(due) : 'unknown',
  };
}

/** Answers `pm2 trigger`, which a stopped one-shot cannot, and starts a night that PM2's cron slept through. */
export function startDaemon(): void {
  const actions = new Map<string, (parameter?: string) => Promise<object>>([
    ['sweep', sweep],
    ['status', status],
  ]);
  process.on('message', (message: string | { msg?: string; opts?: unknown }) => {
    const { msg: name = '', opts } = typeof message === 'string' ? { msg: message, opts: undefined } : message;
    const reply = (answer: object): unknown =>
      process.send?.({ type: 'axm:reply', data: { action_name: name, return: answer } });
    void actions
      .get(name)?.(typeof opts === 'string' ? opts : undefined)
      .then(reply, (error: Error) => reply({ status: 'error', message: error.message }));
  });
  for (const name of actions.keys()) process.send?.({ type: 'axm:action', data: { action_name: name } });

  // Held so that `nightmend doctor` can tell that this app is running.
  void tryLock(residentLockName(home));
  // In a zone with clock changes, node-cron spins through the hour that comes twice.
  cron.schedule(TICK, tick, { timezone: 'UTC' });
}
