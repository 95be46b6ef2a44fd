import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Linter } from 'eslint';
import { resolveSettings, type OwnerConfig } from '../config/settings.js';
import type { ModelUsage, NightResult, Progress } from '../result/night.js';
import { withScratchRepo, type ScratchRepo } from '../night/scratch-repo.js';
import { sweep } from '../night/sweep.js';
import { RunError } from '../system/errors.js';
import { Sandbox } from '../system/sandbox.js';
import { Worker } from '../system/worker.js';
import { CASES, type Case } from './cases.js';
import type { Probing } from './probe-child.js';

export interface CaseScore extends Pick<Case, 'name' | 'rule' | 'kind'> {
  /** `wrong`: the judge accepted a fix that keeps the finding or changes a probe's result. */
  outcome: 'fixed' | 'refused' | 'wrong';
  reason?: string;
  detail?: string;
  /** The file after an accepted fix. */
  code?: string;
}

export interface Score {
  version: 1;
  model: ModelUsage;
  cases: CaseScore[];
  fixed: number;
  wrong: number;
  refused: Record<string, number>;
  seconds: number;
  /** Failures included. Null without a fix. */
  tokensPerFix: number | null;
  secondsPerFix: number | null;
}

const UNLIMITED = { limits: { changedLinesPerNight: Infinity, changedLinesPerDraft: Infinity } };

async function writeCases(dir: string): Promise<void> {
  const config = CASES.map(({ name, rule }) => ({ files: [`${name}.js`], rules: { [rule]: 'warn' } }));
  await writeFile(path.join(dir, 'eslint.config.mjs'), `export default ${JSON.stringify(config)};\n`);
  for (const { name, code } of CASES) await writeFile(path.join(dir, `${name}.js`), code);
}

/** Goes by the files alone: it lints and runs them, and shares no code with the judge. */
async function scoreFiles({ dir, owner }: ScratchRepo, { findings }: NightResult): Promise<CaseScore[]> {
  const confine = Sandbox.open(resolveSettings(owner).sandbox, Object.values(owner.home)).confine({});
  const prober = new Worker<Probing, string[]>({
    script: 'dist/src/eval/probe-child.js',
    env: { PATH: process.env.PATH ?? '' },
    confine,
    timeoutMs: 30_000,
  });
  const score = async ({ name, rule, kind, code: original, probes }: Case): Promise<CaseScore> => {
    const code = await readFile(path.join(dir, `${name}.js`), 'utf8');
    if (code === original) {
      const flagged = findings
        .filter((finding) => finding.status === 'flagged')
        .find(({ file }) => file === `${name}.js`);
      return { name, rule, kind, outcome: 'refused', reason: flagged?.reason, detail: flagged?.detail };
    }
    const [was, is] = [await prober.ask({ code: original, probes }), await prober.ask({ code, probes })];
    const isRight =
      was.join('\n') === is.join('\n') && new Linter().verify(code, { rules: { [rule]: 'error' } }).length === 0;
    return { name, rule, kind, outcome: isRight ? 'fixed' : 'wrong', code };
  };
  return Promise.all(CASES.map(score)).finally(() => prober.close());
}

/** Sweeps the bundled cases with the owner's model. */
export function scoreModel(real: OwnerConfig, progress: Progress): Promise<Score> {
  return withScratchRepo(real, UNLIMITED, writeCases, async (repo) => {
    const began = Date.now();
    const { result, patch } = await sweep({ ...repo, progress, dryRun: true });
    const seconds = Math.round((Date.now() - began) / 100) / 10;
    if (result.findings.some((finding) => finding.status === 'flagged' && finding.reason === 'model-unavailable'))
      throw new RunError(
        'no-model',
        `The model could not be scored. ${result.notes.join(' ')}`,
        'Run `nightmend doctor`.',
      );
    await writeFile(path.join(repo.dir, '.git/fixes.patch'), patch);
    if (patch) await repo.git.output(['apply', '.git/fixes.patch']);

    const cases = await scoreFiles(repo, result);
    const [fixed = 0, wrong = 0] = ['fixed', 'wrong'].map(
      (wanted) => cases.filter(({ outcome }) => outcome === wanted).length,
    );
    const refused: Record<string, number> = {};
    for (const { reason } of cases) if (reason) refused[reason] = (refused[reason] ?? 0) + 1;
    const { model } = result;
    const perFix = (amount: number): number | null => (fixed > 0 ? Math.round((amount / fixed) * 10) / 10 : null);
    return {
      version: 1,
      model,
      cases,
      fixed,
      wrong,
      refused,
      seconds,
      tokensPerFix: perFix(model.promptTokens + model.completionTokens),
      secondsPerFix: perFix(seconds),
    };
  });
}
