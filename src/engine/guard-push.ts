import { breaksPolicy, violationsAdded, type Violation } from '../judge/policy.js';
import type { Workspace } from '../workspace/workspace.js';

/** The policy's look at each whole file that would be pushed. One that has gained a violation loses tonight's fixes. */
export async function guardPush(workspace: Workspace): Promise<void> {
  const { root, cache, judgeContext } = workspace;
  for (const name of new Set(workspace.fixes.map(({ file }) => file))) {
    const { original, history } = workspace.files.get(name)!;
    const text = history.render();
    const { known, keep } = cache.at<Violation[]>('policy', name, original, text, judgeContext.policy);
    const [violation] = known ?? keep(await violationsAdded(root, name, original, text, judgeContext.policy));
    if (!violation) continue;
    for (const fix of workspace.fixes.filter(({ file }) => file === name).reverse()) {
      if (workspace.fixes.includes(fix)) await workspace.drop(fix);
      for (const { key } of fix.resolved) workspace.flag(key, breaksPolicy(violation));
    }
  }
}
