import { cp, mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { findHome } from '../config/home.js';
import { loadOwnerConfig, resolveSettings } from '../config/settings.js';
import { Git } from '../git/git.js';
import { progressOn } from '../report/progress.js';
import { summarise } from '../report/summary.js';
import { sweep } from '../sweep/sweep.js';
import { ownFile } from '../system/own-package.js';
import { offerModel } from './offer-model.js';

/** The sample as a repo: an empty release, then the work done since. */
async function createSampleRepo(dir: string): Promise<void> {
  await cp(ownFile('docs/sample'), dir, { recursive: true });
  const config = {
    'user.name': 'nightmend',
    'user.email': 'nightmend@localhost',
    'commit.gpgSign': 'false',
    'tag.gpgSign': 'false',
    'core.hooksPath': '/dev/null',
  };
  const git = new Git(dir, { config });
  const steps = [
    'init --initial-branch=main',
    'commit --allow-empty --message=Release',
    'tag v1.0.0',
    'add --all --force',
    'commit --message=Work',
  ];
  for (const step of steps) await git.output(step.split(' '));
}

export async function demo({ model, yes }: { model: boolean; yes?: boolean }): Promise<void> {
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'nightmend-demo-')));
  const { progress, clear } = progressOn(process.stderr);
  try {
    const dir = path.join(scratch, 'sample');
    await createSampleRepo(dir);
    // Of the owner's settings, only the model and the sandbox apply to the sample.
    const real = loadOwnerConfig(process.env);
    const { model: modelSettings, sandbox } = resolveSettings(real);
    if (model) await offerModel(real, modelSettings, yes);
    const home = {
      ...findHome({ NIGHTMEND_HOME: path.join(scratch, 'home') }),
      config: real.home.config,
      models: real.home.models,
    };
    const env = { ...real.env, BASE_BRANCH: undefined, COMPLEXITY_THRESHOLD: undefined };
    const owner = { ...real, home, env, homeFile: { model: modelSettings, sandbox } };
    const { result, patch } = await sweep({ dir, owner, progress, dryRun: true, noModel: !model }).finally(clear);
    const { title, body = '' } = result.draft;
    const parts = {
      'The diff': patch,
      'The pull request': `# ${title}\n\n${body.replace(/ ?<!--.*-->/g, '').trim()}\n`,
      'The night': summarise({ ...result, reportFolder: '' }),
    };
    for (const [heading, text] of Object.entries(parts)) process.stdout.write(`\n━━ ${heading} ━━\n\n${text}`);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
