import path from 'node:path';
import { connectExternalTools } from '../agent/other-servers.js';
import { resolveSettings } from '../config/settings.js';
import { draftBranchOf, openDraftContext } from '../draft/context.js';
import { readCheckout, type Checkout } from '../git/checkout.js';
import { lastTag } from '../git/last-tag.js';
import { ROLES, settingsFor } from '../model/find-model.js';
import { Preview } from '../night/preview.js';
import { count } from '../report/text.js';
import type { Repo } from '../setup/open-repo.js';
import type { SweepRequest } from '../setup/request.js';
import { openSandbox, type Toolchain } from '../setup/toolchain.js';
import { fail, failedBy, ok, warn, type Diagnosis } from './diagnosis.js';
import { diagnoseCommits, diagnoseMerge } from './merge.js';
import { diagnoseModel } from './model.js';

type Report = (diagnosis: Diagnosis) => void;

export function diagnoseSandbox(...given: Parameters<typeof openSandbox>): Diagnosis {
  try {
    const { missing } = openSandbox(...given);
    return missing
      ? warn('sandbox', `the repo's code runs without a sandbox: ${missing}`, 'Remove "sandbox" from the config.')
      : ok('sandbox', "the repo's code runs in the sandbox");
  } catch (error) {
    return failedBy('sandbox', error);
  }
}

async function diagnoseGit({ git }: Checkout): Promise<Diagnosis> {
  const version = await git.line(['--version']);
  const [major = 0, minor = 0] = (version.match(/\d+/g) ?? []).map(Number);
  return major * 100 + minor >= 231 ? ok('git', version) : fail('git', version, 'Install git 2.31 or later.');
}

async function diagnoseTag({ clone, baseCommit, base, settings }: Repo): Promise<Diagnosis> {
  const tag = await lastTag(clone, baseCommit);
  if (tag !== undefined || settings.scope === 'all')
    return ok('tag', settings.scope === 'all' ? 'not needed: "scope" is "all"' : `${tag} on ${base}`);
  return warn(
    'tag',
    `${base} has no tag, so every file is swept`,
    'Push a tag, or set "scope": "all" if you want every file swept.',
  );
}

async function diagnoseToken({ owner }: SweepRequest, repo: Repo, shell: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const {
    checkout,
    forge,
    forgeProblem,
    remote,
    baseCommit,
    tokenSource,
    settings: { tokenEnv },
  } = repo;
  if (!checkout.origin)
    return warn(
      'token',
      'the repo has no origin, so nights leave a patch and no pull request',
      'Add a remote named origin on GitHub or Gitea.',
    );
  if (!tokenSource && forgeProblem?.code !== 'no-forge') {
    const detail = shell[tokenEnv]
      ? `${tokenEnv} is set in this shell only, which the schedule does not see`
      : `${tokenEnv} is not set`;
    return fail(
      'token',
      detail,
      `Put ${tokenEnv}=… in ${path.join(owner.home.config, '.env')}, or run \`gh auth login\`.`,
    );
  }
  if (!forge) return failedBy('token', forgeProblem);
  await forge.pullsFrom(draftBranchOf(repo));
  await remote.tryPush(baseCommit, draftBranchOf(repo));
  return ok(
    'token',
    `may push to ${forge.name} and read its pull requests; the right to open one cannot be tried without writing`,
  );
}

async function diagnoseTools(preview: Preview, tools: Toolchain, report: Report): Promise<void> {
  const { files, scope } = await preview.files();
  // A broken config shows only once a file is linted.
  if (files.length === 0) await preview.openFindings((await preview.files(true)).files.slice(0, 20), tools);
  const { length } = await preview.openFindings(files, tools);
  report(
    ok(
      'eslint',
      `${tools.linters.description ?? 'it lints none of them'}; ${count(length, 'finding')} to fix in the files ${scope}`,
    ),
  );
  for (const note of tools.linters.notes)
    report(warn('eslint', note, 'Check the ESLint config of the repo, and "rules".'));
  if (tools.checks.commands.length === 0)
    report(warn('checks', 'none found', 'Set "checks" in the config, or add a "test" script.'));
  for (const [command, { ok: passes, timedOut, summary }] of Object.entries(await tools.checks.baseline())) {
    const remedy = timedOut
      ? 'Raise "limits.minutesPerCheck".'
      : 'Make it pass in a fresh clone with no network, or name other "checks". Until then it says little about the fixes.';
    report(
      passes
        ? ok('checks', `${command} passes`)
        : warn('checks', `${command} fails on ${preview.repo.base}: ${summary}`, remedy),
    );
  }
}

export async function diagnoseRepo(request: SweepRequest, shell: NodeJS.ProcessEnv, report: Report): Promise<void> {
  const attempt = (check: string, run: () => Promise<Diagnosis | void> | Diagnosis): Promise<void> =>
    Promise.resolve()
      .then(run)
      .then(
        (diagnosis) => diagnosis && report(diagnosis),
        (error: unknown) => report(failedBy(check, error)),
      );

  await attempt('git', async () => {
    const checkout = await readCheckout(request.dir);
    const settings = resolveSettings(request.owner, checkout);
    const sandbox = diagnoseSandbox(request, { checkout, settings });
    report(sandbox);
    report(await diagnoseGit(checkout));
    const mayRunCode = sandbox.status !== 'fail';

    request.progress('model', 'asking the model');
    for (const role of ROLES) {
      const model = settingsFor(role, settings.model);
      if (model && mayRunCode) await attempt('model', () => diagnoseModel(request.owner, model, role));
    }
    if (Object.keys(settings.mcpServers).length > 0)
      await attempt('mcp', async () => {
        const { tools, close } = await connectExternalTools(settings.mcpServers, request.owner.env, checkout.root);
        await close();
        return ok('mcp', tools.map(({ name }) => name).join(', ') || 'no read-only tool');
      });
    await Preview.of(request, checkout, async (preview) => {
      await attempt('tag', () => diagnoseTag(preview.repo));
      await attempt('token', () => diagnoseToken(request, preview.repo, shell));
      await attempt('commits', () => openDraftContext(preview.repo, false).then(diagnoseCommits));
      await attempt('merge', async () =>
        (await diagnoseMerge(await openDraftContext(preview.repo, false))).forEach((each) => report(each)),
      );
      if (mayRunCode)
        await attempt('eslint', () => preview.withTools((tools) => diagnoseTools(preview, tools, report)));
    });
  });
}
