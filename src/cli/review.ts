import { loadOwnerConfig } from '../config/settings.js';
import { progressOn } from '../report/progress.js';
import { count, oneLine } from '../report/text.js';
import type { ReviewResult } from '../review/result.js';
import { reviewPull } from '../review/review.js';
import { prune } from '../schedule/prune.js';
import { RunError } from '../system/errors.js';
import { mask } from '../system/secrets.js';

export interface ReviewOptions {
  pr: number;
  dryRun?: boolean;
  model: boolean;
  config?: string;
  json?: boolean;
  failOnDebt?: boolean;
}

function describe({ pull, findings, comment, notes }: ReviewResult): string {
  const done =
    comment.action === 'none'
      ? comment.body.replace(/[^\P{Cc}\n\t]/gu, '')
      : `review   #${pull.number} at ${pull.head.slice(0, 10)}, ${count(findings.length, 'new finding')}\ncomment  ${comment.action}  ${comment.url ?? pull.url}`;
  return [done, ...notes.map((note) => `note     ${oneLine(note)}`), ''].join('\n');
}

export async function review(
  dir: string,
  { pr, dryRun, model, config, json, failOnDebt }: ReviewOptions,
): Promise<void> {
  const owner = loadOwnerConfig(process.env, config);
  const { progress, clear } = progressOn(process.stderr);
  const result = await reviewPull({ dir, owner, progress, dryRun, isAttended: dryRun, noModel: !model }, pr).finally(
    clear,
  );
  prune(owner.home);
  process.stdout.write(mask(json ? `${JSON.stringify(result, null, 2)}\n` : describe(result)));
  const { findings, comments, suppressions } = result;
  if (failOnDebt && findings.length + comments.length + suppressions.length > 0)
    throw new RunError(
      'adds-debt',
      `#${pr} adds ${count(findings.length, 'finding')} and ${count(comments.length, 'comment that silences', 'comments that silence')}, and raises ${count(suppressions.length, 'suppression count')}.`,
      "The review's comment names each.",
    );
}
