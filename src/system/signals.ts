import { spawnSync } from 'node:child_process';

/** git leaves its HTTP helper running when it is killed, so the whole tree below this process is listed and ended. */
function killDescendants(): void {
  const listing = spawnSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).stdout ?? '';
  const rows = listing
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    rows.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid!, ...below(pid!)]);
  for (const pid of below(process.pid)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended meanwhile.
    }
  }
}

/** Turns a stop signal into an exit that leaves no child. `onStop` must not wait for anything. */
export function exitOnStopSignals(onStop?: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      killDescendants();
      onStop?.();
      process.stderr.write(`\nnightmend: stopped by ${signal}. The next run carries on from here.\n`);
      process.exit(1);
    });
  }
  // A reader that has seen enough, such as `head`, is no reason to stop halfway through a push.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
}
