import path from 'node:path';
import { saveRepo, saveToken } from '../config/edit-config.js';
import type { Layer } from '../config/schema.js';
import { loadOwnerConfig, resolveSettings, type OwnerConfig } from '../config/settings.js';
import { diagnoseSandbox } from '../doctor/repo.js';
import { addToEditor } from '../editor/editors.js';
import { openWorkTree } from '../editor/open-toolbox.js';
import { readCheckout, type Checkout } from '../git/checkout.js';
import { Preview } from '../night/preview.js';
import { COUNTED, describeOutlook } from '../report/outlook.js';
import { progressOn } from '../report/progress.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import type { Repo } from '../setup/open-repo.js';
import { quoteForShell } from '../system/command.js';
import { RunError } from '../system/errors.js';
import { groupBy } from '../system/lists.js';
import { ownFile } from '../system/own-package.js';
import { mask } from '../system/secrets.js';
import { askAboutProposals } from './ask-proposals.js';
import { askSecret, canAsk, confirm, say } from './ask.js';
import { offerModel } from './offer-model.js';

/** Widely liked, and mostly fixed by ESLint or with one name from the model. */
const RULES_TO_OFFER = [
  'curly',
  'no-else-return',
  'no-param-reassign',
  'no-var',
  'object-shorthand',
  'prefer-const',
  'prefer-template',
];

/** A scheduled run does not see the shell's environment, so the token has to be in .env or with `gh`. */
async function settleToken(
  owner: OwnerConfig,
  { settings: { tokenEnv }, tokenSource, checkout }: Repo,
  yes: boolean | undefined,
): Promise<void> {
  const file = path.join(owner.home.config, '.env');
  if (!checkout.origin) return;
  if (owner.dotenv[tokenEnv] || tokenSource === 'gh')
    return say('token', tokenSource === 'gh' ? 'from `gh auth token`' : `${tokenEnv} in ${file}`);
  const inShell = owner.env[tokenEnv]?.trim();
  say(
    'token',
    inShell
      ? `${tokenEnv} is set in this shell, which the schedule will not see.`
      : 'None yet. It needs write access to Contents and Pull requests.',
  );
  const typed = async (): Promise<string> =>
    canAsk() && !yes ? askSecret('Paste it here, or press Enter to do that later:') : '';
  const token = inShell ? (await confirm(`Copy it to ${file}?`, yes)) && inShell : await typed();
  say(
    '',
    token ? `Saved in ${saveToken(owner, tokenEnv, token)}, which only you can read.` : `Put ${tokenEnv}=… in ${file}.`,
  );
}

/** Throws where no sandbox works, unless the owner chooses to do without one. `--yes` does not choose that. */
async function settleSandbox(owner: OwnerConfig, checkout: Checkout, yes: boolean | undefined): Promise<Layer> {
  const { status, detail, remedy } = diagnoseSandbox(
    { owner },
    { checkout, settings: resolveSettings(owner, checkout) },
  );
  if (status !== 'fail') return {};
  say('sandbox', `${detail}\n${remedy}`);
  if (!yes && (await confirm('Set "sandbox": "off" for this repo?', false))) return { sandbox: 'off' };
  throw new RunError('no-sandbox', `Nothing was set up. ${detail}`, remedy!);
}

interface Work {
  /** The findings to fix in tonight's files, and in those or else in any. */
  now: Finding[];
  anywhere: Finding[];
  /** Tonight's files are not all the files. */
  isPartial: boolean;
  trial: Awaited<ReturnType<Preview['tryFixes']>>;
}

/** Counts tonight's work, and tries how much of the whole debt can be fixed. */
async function findWork(preview: Preview, clear: () => void): Promise<Work> {
  const [tonight, all] = await Promise.all([preview.files(), preview.files(true)]);
  const isPartial = all.files.length > tonight.files.length;
  return preview.withTools(async (tools) => {
    const now = await preview.openFindings(tonight.files, tools);
    const anywhere = now.length > 0 || !isPartial ? now : await preview.openFindings(all.files, tools);
    const trial = await preview.tryFixes(all.files, tools);
    clear();
    say('eslint', tools.linters.description ?? 'it lints no file of this repo');
    say('checks', tools.checks.commands.join(', ') || 'none found; set "checks" in the config');
    say('tonight', `${count(now.length, 'finding')} to fix in the files ${tonight.scope}`);
    return { now, anywhere, isPartial, trial };
  });
}

function firstLook({ isPartial, trial: { outlook, linted, isWhole } }: Work, scope: Layer['scope']): string {
  return describeOutlook(outlook, isWhole ? COUNTED.repo : `in the ${count(linted, 'file')} that were linted so far`, [
    "This trial used no model, and the repo's checks may still drop some fixes.",
    isPartial && scope === 'changed' && 'Nights reach the older files only with "scope": "backlog".',
  ]);
}

/** Offers settings that would find more work, and returns those that are taken. */
async function offerSettings(
  preview: Preview,
  { now, anywhere }: Work,
  yes: boolean | undefined,
  clear: () => void,
): Promise<Layer> {
  const offer = async (what: string, settings: Layer): Promise<Layer> => {
    say('offer', what);
    if (await confirm('Use this setting?', yes)) return settings;
    say('', `To use it later, pass --yes or set ${JSON.stringify(settings)}.`);
    return {};
  };
  const { scope } = preview.repo.settings;
  const suppressed = preview.suppressedCount;
  const older = [
    now.length === 0 && anywhere.length > 0 && `${count(anywhere.length, 'finding')} to fix in older files`,
    suppressed > 0 && count(suppressed, 'suppressed finding'),
  ].filter(Boolean);
  if (scope === 'changed' && older.length > 0)
    return offer(`"scope": "backlog" also fixes older debt, up to the nightly limit: ${older.join('; ')}.`, {
      scope: 'backlog',
    });
  if (anywhere.length > 0) return {};
  const all = await preview.files(true);
  const byRule = [
    ...groupBy(
      await preview.withTools((tools) => preview.openFindings(all.files, tools), RULES_TO_OFFER),
      ({ ruleId }) => ruleId,
    ),
  ];
  clear();
  if (byRule.length === 0) return {};
  const rules = {
    ...preview.repo.settings.rules,
    ...Object.fromEntries(byRule.map(([ruleId]) => [ruleId, 'warn' as const])),
  };
  return offer(
    `Rules to adopt in every file: ${byRule.map(([ruleId, findings]) => `${ruleId} (${findings.length})`).join(', ')}.`,
    { scope: scope === 'backlog' ? scope : 'all', rules },
  );
}

export async function init(dir: string, { yes, editor }: { yes?: boolean; editor?: string }): Promise<void> {
  let owner = loadOwnerConfig(process.env);
  if (editor !== undefined) {
    const file = addToEditor(
      editor,
      (await openWorkTree(dir, owner.home)).dir,
      process.env.NIGHTMEND_HOME && owner.home.config,
    );
    return say('editor', `added the server to ${file}; its paths are this machine's`);
  }
  const checkout = await readCheckout(dir);
  // Each choice is saved as it is made, so that an interrupted clone, install or download loses none.
  say('config', saveRepo(owner, checkout.dir, await settleSandbox(owner, checkout, yes)));
  owner = loadOwnerConfig(process.env);
  const { progress, clear } = progressOn(process.stderr);
  const { model, table, proposals, accept } = await Preview.of({ dir, owner, progress }, checkout, async (preview) => {
    const { repo } = preview;
    clear();
    say('repo', `${checkout.dir}, base branch ${repo.base}`);
    say(
      'forge',
      repo.forge
        ? `${repo.forge.name} on ${repo.forge.kind}`
        : mask(repo.forgeProblem?.message ?? 'none: without an origin, each night leaves a patch in its report'),
    );
    await settleToken(owner, repo, yes);
    const work = await findWork(preview, clear);
    const taken = await offerSettings(preview, work, yes, clear);
    saveRepo(loadOwnerConfig(process.env), checkout.dir, taken);
    const { model, scope, accept } = repo.settings;
    return { model, accept, proposals: work.trial.proposals, table: firstLook(work, taken.scope ?? scope) };
  }).finally(clear);
  await offerModel(owner, model, yes);
  if (table) process.stdout.write(`${mask(table)}\n`);
  const chosen = await askAboutProposals(checkout.dir, proposals, yes);
  if (chosen.length > 0)
    say('config', saveRepo(loadOwnerConfig(process.env), checkout.dir, { accept: [accept ?? [], chosen].flat() }));

  const pm2 = process.cwd() === ownFile('.') ? 'npx pm2' : 'pm2';
  const ecosystem = pm2 === 'pm2' ? quoteForShell(ownFile('ecosystem.config.js')) : 'ecosystem.config.js';
  say('next', `${pm2} start ${ecosystem}\nThen, so that it outlasts a reboot: ${pm2} save && ${pm2} startup`);
}
