import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { findHome } from '../config/home.js';
import type { Layer } from '../config/schema.js';
import { resolveSettings, type OwnerConfig } from '../config/settings.js';
import { Git } from '../git/git.js';

export interface ScratchRepo {
  dir: string;
  git: Git;
  /** Of the real owner's settings, only the fast model and the sandbox apply. */
  owner: OwnerConfig;
}

const GIT_CONFIG = {
  'user.name': 'nightmend',
  'user.email': 'nightmend@localhost',
  'commit.gpgSign': 'false',
  'tag.gpgSign': 'false',
  'core.hooksPath': '/dev/null',
};
const HISTORY = [
  'init --initial-branch=main',
  'commit --allow-empty --message=Release',
  'tag v1.0.0',
  'add --all --force',
  'commit --message=Work',
];

/** A throwaway repo, with an empty release and then what `fill` wrote, and a throwaway home to sweep it from. */
export async function withScratchRepo<Result>(
  real: OwnerConfig,
  settings: Layer,
  fill: (dir: string) => Promise<void>,
  use: (repo: ScratchRepo) => Promise<Result>,
): Promise<Result> {
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'nightmend-sample-')));
  try {
    const dir = path.join(scratch, 'sample');
    await mkdir(dir);
    await fill(dir);
    const git = new Git(dir, { config: GIT_CONFIG });
    for (const step of HISTORY) await git.output(step.split(' '));

    const { model: named, sandbox } = resolveSettings(real);
    const model = { ...named, strong: undefined, cloud: undefined };
    const home = {
      ...findHome({ NIGHTMEND_HOME: path.join(scratch, 'home') }),
      config: real.home.config,
      models: real.home.models,
    };
    const env = { ...real.env, BASE_BRANCH: undefined, COMPLEXITY_THRESHOLD: undefined, MCP_ENDPOINT: undefined };
    return await use({ dir, git, owner: { ...real, home, env, homeFile: { model, sandbox }, givenFile: settings } });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
