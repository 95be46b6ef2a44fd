import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Agent } from '../agent/agent.js';
import type { TaskOutcome } from '../agent/task.js';
import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { toolboxFor } from '../engine/toolbox.js';
import { readCheckout } from '../git/checkout.js';
import type { ModelClient } from '../model/client.js';
import type { Endpoint, Role } from '../model/find-model.js';
import { Preview } from '../night/preview.js';
import { withScratchRepo } from '../night/scratch-repo.js';
import { Deadline } from '../system/deadline.js';

const FILE = 'sample.js';
/** It needs one new name, which is the least that a useful model can give. */
const SAMPLE = {
  [FILE]: 'export function tag(id, ids) {\n  return ids.map((id) => ({ id })).concat(id);\n}\n',
  'eslint.config.mjs': "export default [{ rules: { 'no-shadow': 'warn' } }];\n",
};
const TIMEOUT_MS = 5 * 60_000;

async function writeSample(dir: string): Promise<void> {
  for (const [name, text] of Object.entries(SAMPLE)) await writeFile(path.join(dir, name), text);
}

/** Gives a model one finding as a night would, with the same tools and judge. None of the owner's code is sent. */
export function tryOneFix(
  real: OwnerConfig,
  endpoint: Endpoint,
  mode: ModelSettings['mode'],
  role: Role,
): Promise<{ outcome: TaskOutcome; client: ModelClient }> {
  const ignore = (): void => undefined;
  return withScratchRepo(real, {}, writeSample, async ({ dir, owner }) =>
    Preview.of({ dir, owner, progress: ignore }, await readCheckout(dir), (preview) =>
      preview.withTools(async (tools) => {
        const [finding] = await preview.openFindings([FILE], tools);
        const agent = await Agent.start(endpoint, mode, toolboxFor(owner, preview.repo, tools), ignore, role);
        const outcome = await agent.fix(FILE, finding!.id, new Deadline(TIMEOUT_MS)).finally(() => agent.close());
        return { outcome, client: agent.model };
      }),
    ),
  );
}
