import { cp, mkdir, symlink } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { readJson, type Manifest } from '../project/project.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { withScratchRepo } from '../night/scratch-repo.js';
import { sweep } from '../night/sweep.js';
import { ownFile } from '../system/own-package.js';
import { offerModel } from './offer-model.js';

/** The sample needs only packages that nightmend has too, so the demo installs nothing. */
async function linkDependencies(dir: string): Promise<void> {
  const require = createRequire(import.meta.url);
  await mkdir(path.join(dir, 'node_modules'));
  for (const name of Object.keys(readJson<Manifest>(dir, 'package.json')?.devDependencies ?? {}))
    await symlink(path.dirname(require.resolve(`${name}/package.json`)), path.join(dir, 'node_modules', name));
}

/** Without the hidden comments and the tags, which a forge does not show either. */
function asShown(body: string): string {
  return body
    .replace(/ ?<!--.*-->/g, '')
    .replace(/<details><summary>(.*)<\/summary>/g, '▾ $1')
    .replace(/\n*<\/details>/g, '')
    .trim();
}

export async function demo({ model, yes }: { model: boolean; yes?: boolean }): Promise<void> {
  const real = loadOwnerConfig(process.env);
  if (model) await offerModel(real, resolveSettings(real).model, yes);
  const { progress, clear } = progressOn(process.stderr);
  const { result, patch } = await withScratchRepo(
    real,
    {},
    (dir) => cp(ownFile('docs/sample'), dir, { recursive: true }),
    async ({ dir, owner }) => {
      await linkDependencies(dir);
      return sweep({ dir, owner, progress, dryRun: true, isAttended: true, noModel: !model });
    },
  ).finally(clear);
  const { title, body = '' } = result.draft;
  const parts = {
    'The diff': patch,
    'The pull request': `# ${title}\n\n${asShown(body)}\n`,
    'The night': summarise({ ...result, repo: '.', reportFolder: '' }),
  };
  for (const [heading, text] of Object.entries(parts)) process.stdout.write(`\n━━ ${heading} ━━\n\n${text}`);
}
