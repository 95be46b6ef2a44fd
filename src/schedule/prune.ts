import { existsSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import type { Home } from '../config/home.js';
import { writeWhole } from '../system/files.js';
import { readStoredText } from '../system/stored.js';
import { historyFile } from './history.js';

const UNUSED_MS = 30 * 86_400_000;
const REPORTS_KEPT = 30;
const HISTORY_KEPT = 2000;
const LARGEST_LOG_BYTES = 5_000_000;

function entriesOf(folder: string): string[] {
  return existsSync(folder) && statSync(folder).isDirectory()
    ? readdirSync(folder)
        .sort()
        .map((name) => path.join(folder, name))
    : [];
}

/** Removes what is old. Only names of nightmend's own making are touched, in case its home is shared. */
export function prune(home: Home): void {
  const isUnused = (place: string): boolean =>
    Date.now() - (statSync(place, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > UNUSED_MS;
  const ofRepos = (folder: string): string[] => entriesOf(folder).filter((place) => /-[0-9a-f]{8}$/.test(place));
  const old = [
    // Every run writes its clone's git config anew.
    ...ofRepos(home.clones).filter((clone) => isUnused(path.join(clone, '.git/config'))),
    ...entriesOf(home.cache).filter(
      (place) => /^(backlog|checks|failed|judged|memo|packages|search)-/.test(path.basename(place)) && isUnused(place),
    ),
    ...ofRepos(home.reports).flatMap((reports) =>
      isUnused(reports) ? [reports] : entriesOf(reports).slice(0, -REPORTS_KEPT),
    ),
  ];
  for (const place of old) rmSync(place, { recursive: true, force: true });

  // PM2 holds these open for appending, so they are emptied and not removed.
  for (const log of entriesOf(home.logs))
    if (/^nightmend.*\.log$/.test(path.basename(log)) && statSync(log).size > LARGEST_LOG_BYTES) truncateSync(log);
  const lines = readStoredText(historyFile(home)).split(/(?<=\n)/);
  if (lines.length > HISTORY_KEPT) writeWhole(historyFile(home), lines.slice(-HISTORY_KEPT).join(''));
}
