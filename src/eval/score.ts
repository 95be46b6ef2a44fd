import { readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Linter } from 'eslint';
import { resolveSettings, type OwnerConfig } from '../config/settings.js';
import type { ModelUsage, NightResult, Progress } from '../result/night.js';
import { withScratchRepo, type ScratchRepo } from '../night/scratch-repo.js';
import { sweep } from '../night/sweep.js';
import { RunError } from '../system/errors.js';
import { Sandbox } from '../system/sandbox.js';
import { Worker } from '../system/worker.js';
import type { Case } from './case.js';
import type { Probing } from './probe-child.js';
import { keepTranscripts } from './transcripts.js';
import { COMPILER_OPTIONS, isRightlyTyped } from './typed-cases.js';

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
  /** The file with every prompt, reply and verdict. */
  transcripts: string;
}

const UNLIMITED = {
  checks: [],
  accept: ['no-restricted-syntax'],
  limits: { changedLinesPerNight: Infinity, changedLinesPerDraft: Infinity },
};

function fileOf({ name, kind }: Case): string {
  return `${name}.${kind === 'type' || kind === 'replacement' ? 'ts' : 'js'}`;
}

async function writeCases(dir: string, cases: Case[]): Promise<void> {
  const entries = cases.map((each) => ({
    files: [fileOf(each)],
    rules: { [each.rule]: each.options ? ['warn', each.options] : 'warn' },
  }));
  const plugin = pathToFileURL(createRequire(import.meta.url).resolve('typescript-eslint')).href;
  const config = cases.some((each) => fileOf(each).endsWith('.ts'))
    ? `import ts from ${JSON.stringify(plugin)};\nexport default [{ ...ts.configs.base, files: ['*.ts'] }, ...${JSON.stringify(entries)}];\n`
    : `export default ${JSON.stringify(entries)};\n`;
  await writeFile(path.join(dir, 'eslint.config.mjs'), config);
  await writeFile(path.join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions: COMPILER_OPTIONS }));
  for (const each of cases) await writeFile(path.join(dir, fileOf(each)), each.code);
}

/** Goes by the files alone: it lints and runs them, and shares no code with the judge. */
async function scoreFiles({ dir, owner }: ScratchRepo, cases: Case[], { findings }: NightResult): Promise<CaseScore[]> {
  const confine = Sandbox.open(resolveSettings(owner).sandbox, Object.values(owner.home)).confine({});
  const prober = new Worker<Probing, string[]>({
    script: 'dist/src/eval/probe-child.js',
    env: { PATH: process.env.PATH ?? '' },
    confine,
    timeoutMs: 30_000,
  });
  const score = async (each: Case): Promise<CaseScore> => {
    const { name, rule, kind, code: original, probes } = each;
    const code = await readFile(path.join(dir, fileOf(each)), 'utf8');
    if (code === original) {
      const flagged = findings
        .filter((finding) => finding.status === 'flagged')
        .find(({ file }) => file === fileOf(each));
      return { name, rule, kind, outcome: 'refused', reason: flagged?.reason, detail: flagged?.detail };
    }
    if (kind === 'replacement')
      return { name, rule, kind, outcome: each.expected!.test(code.replaceAll('"', "'")) ? 'fixed' : 'wrong', code };
    if (kind === 'type') {
      const isTypedRight = isRightlyTyped(each, path.join(dir, fileOf(each)), code);
      return { name, rule, kind, outcome: isTypedRight ? 'fixed' : 'wrong', code };
    }
    const [was, is] = [await prober.ask({ code: original, probes }), await prober.ask({ code, probes })];
    const isRight =
      was.join('\n') === is.join('\n') && new Linter().verify(code, { rules: { [rule]: 'error' } }).length === 0;
    return { name, rule, kind, outcome: isRight ? 'fixed' : 'wrong', code };
  };
  return Promise.all(cases.map(score)).finally(() => prober.close());
}

/** Sweeps the bundled cases with the owner's model. */
export function scoreModel(real: OwnerConfig, chosen: Case[], progress: Progress): Promise<Score> {
  return withScratchRepo(
    real,
    UNLIMITED,
    (dir) => writeCases(dir, chosen),
    async (repo) => {
      const began = Date.now();
      const keep = (): string => keepTranscripts(repo.owner.home, real.home);
      // Whoever stops a slow model wants to read what it said.
      process.once('exit', keep);
      const { result, patch } = await sweep({ ...repo, progress, dryRun: true }).finally(() =>
        process.off('exit', keep),
      );
      const seconds = Math.round((Date.now() - began) / 100) / 10;
      const transcripts = keep();
      if (
        result.model.calls === 0 ||
        result.findings.some((finding) => finding.status === 'flagged' && finding.reason === 'model-unavailable')
      )
        throw new RunError(
          'no-model',
          `The model could not be scored. ${result.notes.join(' ')}`,
          'Run `nightmend doctor`.',
        );
      await writeFile(path.join(repo.dir, '.git/fixes.patch'), patch);
      if (patch) await repo.git.output(['apply', '.git/fixes.patch']);

      const cases = await scoreFiles(repo, chosen, result);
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
        transcripts,
      };
    },
  );
}
