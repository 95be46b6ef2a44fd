import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from './git.js';
import { createCheckout } from './repo.js';
import { expectOutcome, filesOf, linkTypedPackages, namedSamples, tsconfig } from './typed-project.js';

export function createTypedCheckout(files, config, packages = []) {
  const repo = createCheckout({ 'tsconfig.json': tsconfig(), ...files }, { sandbox: 'off', checks: [], ...config });
  linkTypedPackages(repo.dir, packages);
  return repo;
}

/** A dry run without limits, with each file as its patch leaves it. */
export async function dryRun(repo, options = {}) {
  repo.config.limits = { changedLinesPerNight: null, changedLinesPerDraft: null };
  const night = await repo.runNight({ dryRun: true, noModel: true, ...options });
  writeFiles(repo.dir, { '.git/night.patch': night.patch });
  if (night.patch) git(repo.dir, 'apply', '--index', '.git/night.patch');
  const texts = Object.fromEntries(
    git(repo.dir, 'ls-files')
      .split('\n')
      .map((file) => [file, fs.readFileSync(path.join(repo.dir, file), 'utf8')]),
  );
  git(repo.dir, 'reset', '--quiet', '--hard');
  return { ...night, textOf: (file) => texts[file] };
}

/** One night for all samples, with a test for each. `effect` is that of the proposal which a sample's fixes are under. */
export function testUnderProposals(rows, { files, config, packages }) {
  const samples = namedSamples(rows);
  let running;
  const night = () => (running ??= dryRun(createTypedCheckout({ ...files, ...filesOf(samples) }, config, packages)));
  for (const sample of samples)
    test(sample.title, async () => {
      const outcome = await night();
      expectOutcome(sample, outcome.textOf(sample.file), outcome.findings);
      const fixed = outcome.findings.filter(({ file, status }) => file === sample.file && status === 'fixed');
      const effects = fixed.map(({ proposal }) => outcome.proposals.find(({ id }) => id === proposal)?.effect);
      expect([...new Set(effects)]).toEqual(fixed.length > 0 ? [sample.effect] : []);
    });
  return night;
}
