import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { repoNameOf } from '../forge/locate.js';
import { readCheckout } from '../git/checkout.js';
import { describeFailure } from '../report/failure.js';
import { ReviewQueue, type QueuedReview } from '../review/queue.js';
import { webhookListener } from '../review/webhook.js';
import { asRunError, UsageError } from '../system/errors.js';
import { listenOnLoopback } from '../system/listen.js';
import { ownFile } from '../system/own-package.js';
import { exitOnStopSignals } from '../system/signals.js';

/** Reads the config anew, so that a repo added since the start counts. */
async function findRepo(name: string): Promise<string | undefined> {
  const owner = loadOwnerConfig(process.env);
  for (const { path: dir } of resolveSettings(owner).repos ?? []) {
    const checkout = await readCheckout(dir).catch(() => undefined);
    const listed =
      checkout?.origin &&
      repoNameOf(resolveSettings(owner, checkout).forge, [checkout.origin.url, checkout.origin.written]);
    if (listed?.toLowerCase() === name.toLowerCase()) return dir;
  }
  return undefined;
}

/** In a process of its own, which gives its memory back. Exit 1 may pass, as when the network is down; exit 2 will not. */
async function runReview({ dir, number }: QueuedReview): Promise<boolean> {
  const child = spawn(process.execPath, [ownFile('dist/src/cli/main.js'), 'review', dir, '--pr', String(number)], {
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const [code] = (await once(child, 'exit')) as [number | null];
  return code === 0 || code === 2;
}

async function start(): Promise<void> {
  const owner = loadOwnerConfig(process.env);
  const { port, secretEnv = 'WEBHOOK_SECRET' } = resolveSettings(owner).review;
  const secret = owner.env[secretEnv]?.trim();
  if (!port)
    throw new UsageError(
      'no-port',
      '"review.port" is not set.',
      'Set it in the config, or run `pm2 delete nightmend-review`.',
    );
  if (!secret)
    throw new UsageError(
      'no-secret',
      `${secretEnv} is not set, so no webhook can be trusted.`,
      `Put ${secretEnv}=… in ${path.join(owner.home.config, '.env')}.`,
    );
  const queue = new ReviewQueue(path.join(owner.home.state, 'reviews.json'), runReview);
  const site = await listenOnLoopback(
    webhookListener({ secret, queue, findRepo }),
    port,
    'Set another as "review.port".',
  );
  process.stdout.write(`Taking pull_request webhooks at ${site}/\n`);
  await queue.drain();
}

/** The optional PM2 app that reviews pull requests as their webhooks come. */
export function takeWebhooks(): void {
  exitOnStopSignals();
  start().catch((error: unknown) => {
    const failure = asRunError(error);
    process.stderr.write(describeFailure(failure), () => process.exit(failure.exitCode));
  });
}
