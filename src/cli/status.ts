import { findHome } from '../config/home.js';
import { reachOfProposal } from '../report/proposals.js';
import { oneLine } from '../report/text.js';
import { canonicalRule } from '../result/rule-names.js';
import { drawBurnDown } from '../schedule/burn-down.js';
import { alertsFrom, describeEntry, readHistory, type Entry } from '../schedule/history.js';
import { isOwed, nightLockName, readState, residentLockName, showWallTime } from '../schedule/state.js';
import { groupBy } from '../system/lists.js';
import { isHeld } from '../system/lock.js';
import { say } from './ask.js';

const RECENT_RUNS = 7;
const RUNS_IN_JSON = 40;
const OVERDUE_MS = 2 * 60_000;

function showRepo(repo: string, entries: Entry[]): void {
  process.stdout.write('\n');
  say('repo', repo);
  for (const { message } of alertsFrom(entries)) say('alert', message.split('\n').map(oneLine).join('\n'));
  const draft = entries.findLast((entry) => entry.draft)?.draft;
  if (draft)
    say('draft', draft.url && draft.action !== 'closed' ? `#${draft.number} ${draft.url}` : `none: ${draft.why}`);
  for (const each of entries.findLast(({ outcome }) => outcome === 'done')?.proposals ?? [])
    say('proposal', oneLine(`${each.id}  ${each.title} (${canonicalRule(each.ruleId)}): ${reachOfProposal(each)}`));
  const debt = drawBurnDown(entries);
  if (debt) say('debt', debt);
  say(
    'runs',
    entries
      .slice(-RECENT_RUNS)
      .reverse()
      .map((entry) => describeEntry({ ...entry, why: oneLine(entry.why?.split('\n')[0] ?? '') }))
      .join('\n'),
  );
}

/** Reads only nightmend's own state, so it works with no network and with a config that does not load. */
export async function status({ json }: { json?: boolean }): Promise<void> {
  const home = findHome(process.env);
  const state = readState(home);
  const [running, resident] = await Promise.all([isHeld(nightLockName(home)), isHeld(residentLockName(home))]);
  const overdue = !running && isOwed(state, new Date(Date.now() - OVERDUE_MS));
  const history = readHistory(home);
  // A failure of the config itself is filed under its folder, and is over once any later run got through.
  const repos = [...groupBy(history, ({ repo }) => repo)].filter(
    ([repo]) => repo !== home.config || history.at(-1)?.repo === repo,
  );
  if (json) {
    const listed = repos.map(([repo, entries]) => ({
      repo,
      alerts: alertsFrom(entries),
      runs: entries.slice(-RUNS_IN_JSON),
    }));
    process.stdout.write(
      `${JSON.stringify({ version: 1, next: state?.due ?? null, running, resident, overdue, repos: listed }, null, 2)}\n`,
    );
    return;
  }
  say(
    'next',
    state
      ? `${showWallTime(state.due)}${running ? '; a run is active now' : ''}`
      : 'Nothing is scheduled. Run `nightmend init`.',
  );
  if (overdue) say('alert', `The night of ${showWallTime(state!.due)} was missed.`);
  if (state && !resident) say('alert', 'PM2 is not running nightmend. Run `nightmend doctor`.');
  if (state?.begun && !running) say('alert', 'The scheduled run could not finish, and will be tried again.');
  for (const [repo, entries] of repos) showRepo(repo, entries);
}
