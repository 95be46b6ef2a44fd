/** Turns a stop signal into an ordinary exit, whose handlers end every child. */
export function exitOnStopSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      process.stderr.write(`\nnightmend: stopped by ${signal}. The next run carries on from here.\n`);
      process.exit(1);
    });
  }
  // A reader that has seen enough, such as `head`, is no reason to stop halfway through a push.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
}
