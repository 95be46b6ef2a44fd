import path from 'node:path';
import type { ExternalTools } from '../agent/other-servers.js';
import { resolveSettings } from '../config/settings.js';
import { MOVED } from '../draft/publish.js';
import { readCheckout } from '../git/checkout.js';
import { replacingDamagedClone } from '../git/damaged-clone.js';
import { repoKey } from '../git/repo-key.js';
import { openRepo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { awakeMs } from '../system/awake-clock.js';
import { Deadline } from '../system/deadline.js';
import { RunError } from '../system/errors.js';
import { tryLock } from '../system/lock.js';
import { setTimeLimit, withTimeLimit } from '../system/time-limit.js';
import { JudgedFixes } from './judged-fixes.js';
import type { Night } from './night.js';

const MAX_ATTEMPTS = 3;

async function sweepRepo(request: SweepRequest): Promise<Night> {
  const began = new Date();
  const beganAwake = awakeMs();
  const { home } = request.owner;
  const checkout = await readCheckout(request.dir);
  const cloneRoot = path.join(home.clones, repoKey(checkout));
  const reportFolder = path.join(home.reports, repoKey(checkout), began.toISOString().replace(/[:.]/g, '-'));
  const lock = await tryLock(cloneRoot);
  if (!lock) throw new RunError('busy', `Another run is sweeping ${checkout.root}.`, 'Wait for it to end.');

  let externalTools: ExternalTools | undefined;
  try {
    const settings = resolveSettings(request.owner, checkout);
    const { mcpServers, limits } = settings;
    setTimeLimit(limits.minutes);
    // A night without a sandbox stops here, also when it has no file to lint.
    (await import('../setup/toolchain.js')).openSandbox(request, { checkout, settings });
    if (Object.keys(mcpServers).length > 0)
      externalTools = await (
        await import('../agent/other-servers.js')
      ).connectExternalTools(mcpServers, request.owner.env, checkout.root);
    // A dry run that ends forgets its fixes, and must not forget those that a real run has yet to push.
    const judged = new JudgedFixes(
      path.join(home.cache, `judged-${request.dryRun ? 'dry-' : ''}${repoKey(checkout)}.json`),
    );
    const tryNight = async (): Promise<Night | typeof MOVED> => {
      // The judge's code loads while git works.
      const [repo, { runNight }] = await Promise.all([openRepo(request, checkout, cloneRoot), import('./night.js')]);
      const deadline = new Deadline(repo.settings.limits.minutes * 60_000 - (awakeMs() - beganAwake));
      return runNight(request, {
        repo,
        deadline,
        reportFolder,
        judged,
        externalTools: externalTools?.tools,
      });
    };
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt += 1) {
      const night = await replacingDamagedClone(cloneRoot, request.progress, tryNight);
      if (night !== MOVED) return night;
      request.progress('draft', 'someone changed the draft meanwhile; starting again from their version');
    }
    throw new RunError(
      'draft-busy',
      `The draft changed ${MAX_ATTEMPTS} times while this run was at work, so nothing was written.`,
      'Run again when nobody is working on it.',
    );
  } finally {
    await externalTools?.close();
    lock.release();
  }
}

export function sweep(request: SweepRequest): Promise<Night> {
  return withTimeLimit(() => sweepRepo(request));
}
