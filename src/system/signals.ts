import { spawnSync } from 'node:child_process';

/**
 * Ends this process's children whose command line holds `words`, and all that they started: git leaves its HTTP or SSH
 * helper running when it is killed.
 */
export function killDescendants(words = ''): void {
  const { stdout } = spawnSync('ps', ['-Aww', '-o', 'pid=,ppid=,args='], {
    encoding: 'utf8',
    timeout: 5000,
    maxBuffer: Infinity,
  });
  const rows = [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) (.*)$/gm)];
  const below = (parent: number, wanted = ''): number[] =>
    rows
      .filter(([, , ppid, command]) => Number(ppid) === parent && command!.includes(wanted))
      .flatMap(([, pid]) => [Number(pid), ...below(Number(pid))]);
  for (const pid of below(process.pid, words)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended meanwhile.
    }
  }
}

/** Turns a stop signal into an exit that leaves no child. `onStop` must not wait for anything. */
export function exitOnStopSignals(onStop?: () => void, isIgnored?: () => boolean): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (signal === 'SIGINT' && isIgnored?.()) return;
      killDescendants();
      onStop?.();
      process.stderr.write(`\nnightmend: stopped by ${signal}. The next run carries on from here.\n`);
      process.exit(1);
    });
  }
  // A reader that has seen enough, such as `head`, is no reason to stop halfway through a push.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
}
