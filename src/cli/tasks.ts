import { findHome } from '../config/home.js';
import { readCheckout } from '../git/checkout.js';
import { readTasks } from '../night/last-runs.js';
import { describeTasks } from '../report/task-text.js';

const MOST_IN_FULL = 40;

/** Reads only the stored reports, so it works with no network and with a config that does not load. */
export async function tasks(dir: string, { json, all }: { json?: boolean; all?: boolean }): Promise<void> {
  const list = readTasks(findHome(process.env), await readCheckout(dir));
  process.stdout.write(
    json
      ? `${JSON.stringify(list, null, 2)}\n`
      : describeTasks(list, list.tasks, !all && list.tasks.length > MOST_IN_FULL),
  );
}
