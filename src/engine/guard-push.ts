import { breaksPolicy, violationsAdded, type Violation } from '../judge/policy.js';
import type { Toolchain } from '../setup/toolchain.js';
import { withdraw } from './remake.js';

/** The policy's look at each whole file that would be pushed. One that has gained a violation loses tonight's fixes. */
export async function guardPush({ workspace, cache }: Pick<Toolchain, 'workspace' | 'cache'>): Promise<void> {
  const {
    root,
    settings: { policy },
  } = workspace;
  for (const name of new Set(workspace.fixes.flatMap(({ files }) => files))) {
    const { original, text } = workspace.file(name)!;
    const { known, keep } = cache.at<Violation[]>('policy', name, original, text, policy);
    const [violation] = known ?? keep(await violationsAdded(root, name, original, text, policy));
    if (violation)
      await withdraw(
        workspace,
        workspace.fixes.filter(({ files }) => files.includes(name)),
        breaksPolicy(violation),
      );
  }
}
