import type { Home } from '../config/home.js';
import { lastLines, runCommand } from '../system/command.js';
import { mask } from '../system/secrets.js';
import { alertsFrom, readHistory, record, type Entry } from './history.js';

const NOTIFY_TIMEOUT_MS = 60_000;

/** Adds a run to the history, and runs the owner's `notify` command for what is news. */
export async function recordAndNotify(
  home: Home,
  command: string | undefined,
  entry: Omit<Entry, 'time'>,
): Promise<void> {
  record(home, entry);
  if (!command) return;
  const entries = readHistory(home).filter(({ repo }) => repo === entry.repo);
  // A pause or a missing model lasts, and is said once.
  const lasting = alertsFrom(entries.slice(0, -1).filter(({ outcome }) => outcome === 'done')).filter(
    ({ event }) => event !== 'opened',
  );
  for (const alert of alertsFrom(entries).filter(({ event }) => !lasting.some((known) => known.event === event))) {
    // The message holds text from the repo, so it is never part of the command line.
    const env = { NIGHTMEND_EVENT: alert.event, NIGHTMEND_REPO: alert.repo, NIGHTMEND_MESSAGE: alert.message };
    const { ok, output } = await runCommand(command, {
      cwd: home.state,
      timeoutMs: NOTIFY_TIMEOUT_MS,
      env,
      input: `${mask(JSON.stringify({ version: 1, ...alert }))}\n`,
    });
    if (!ok) process.stderr.write(`nightmend: the "notify" command failed: ${lastLines(output, 3)}\n`);
  }
}
