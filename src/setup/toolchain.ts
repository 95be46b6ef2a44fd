import { lstatSync } from 'node:fs';
import path from 'node:path';
import type { JudgeTools } from '../changes/context.js';
import { Compiler } from '../compiler/compiler.js';
import { Grader } from '../evidence/grader.js';
import { isSweptType } from '../frameworks/file-types.js';
import { attributesOf } from '../git/attributes.js';
import { Checks, type CheckOptions } from '../project/checks.js';
import { discoverChecks, readCheck } from '../project/discover.js';
import { nodeForOwnCode } from '../project/node-version.js';
import { oldestRuntimeOf } from '../project/oldest-runtime.js';
import { ConfigHomes } from '../sources/eslint/config-homes.js';
import { Formatter } from '../sources/formatter/formatter.js';
import { LintCache } from '../sources/lint-cache.js';
import { Linters } from '../sources/linters.js';
import { readSuppressions, type SuppressionsFile } from '../sources/suppressions.js';
import { DiskCache } from '../system/disk-cache.js';
import { hasUndecodableName, readIfThere } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { sum } from '../system/lists.js';
import { HOW_TO_GET_A_SANDBOX, Sandbox } from '../system/sandbox.js';
import { LineBudget } from '../workspace/budget.js';
import { ATTRIBUTES } from '../workspace/left-alone.js';
import { Workspace } from '../workspace/workspace.js';
import { GeneratedCode } from './generated-code.js';
import { IgnoredCode } from './ignored-code.js';
import { copyLfsFiles, installDependencies, type Snapshot } from './install.js';
import { judgeOptions } from './judge-options.js';
import type { Repo } from './open-repo.js';
import type { SweepRequest } from './request.js';
import { isSweptBy } from './swept-files.js';

/** Of the night's time, what is kept back from fixing for the checks, and the most that one check may take. */
export const SHARE_FOR_CHECKS = 0.25;

/** All that runs the repo's code or the model's. */
export interface Toolchain extends JudgeTools {
  cache: DiskCache;
  /** Empty, with the judge behind it. */
  workspace: Workspace;
  suppressions: SuppressionsFile[];
  checks: Checks;
  notes: string[];
  /** Whether a file's project has its dependencies. */
  isInstalled(file: string): boolean;
  /** How many questions the tools have failed to answer. */
  toolFailures(): number;
  /** The same tools with a new workspace and checks, in which these texts stand in for those on disk. */
  over(texts: ReadonlyMap<string, string>, linesInDraft?: number): Toolchain;
  close(): Promise<unknown>;
}

export function openSandbox(
  { owner: { home }, isAttended }: Pick<SweepRequest, 'owner' | 'isAttended'>,
  { settings, checkout }: Pick<Repo, 'settings' | 'checkout'>,
): Sandbox {
  // A checkout holds its owner's untracked .env.
  const secretPlaces = [...Object.values(home), checkout.root, ...(settings.repos ?? []).map((repo) => repo.path)];
  return Sandbox.open(settings.sandbox, secretPlaces, isAttended);
}

/** Installs the clone's dependencies, and starts the tools in their sandbox. */
export async function openToolchain(
  request: SweepRequest,
  repo: Pick<Repo, 'checkout' | 'clone' | 'settings'>,
  snapshot: Snapshot,
): Promise<Toolchain> {
  const { clone, settings } = repo;
  const { root } = clone;
  const { commit } = snapshot;
  const tracked = snapshot.tracked.filter((file) => !hasUndecodableName(root, file));
  const { cache: cacheFolder } = request.owner.home;
  const sandbox = openSandbox(request, repo);
  const homes = new ConfigHomes(root, tracked);
  const [{ projects, isInstalled, dependencies, runtime, notes }, attributes, entries, ignoredCode] = await Promise.all(
    [
      installDependencies(request, repo, snapshot, homes, sandbox),
      attributesOf(clone.git, tracked.filter(isSweptType), ATTRIBUTES, clone.convertedLineEnds()),
      clone.entries(commit),
      IgnoredCode.find(repo.checkout, root, tracked),
    ],
  );
  const installed = [...dependencies, ignoredCode].map(({ key }) => key).join();
  notes.push(...ignoredCode.notes);
  const restore = async (): Promise<void> => {
    await clone.reset(commit);
    await ignoredCode.copy();
  };
  if (!ignoredCode.isEmpty) await restore();

  // git later runs in the clone with the token, so nothing confined may write to its config.
  const readable = [path.join(root, '.git'), ...runtime.readable, ...dependencies.flatMap(({ linked }) => linked)];
  const confine = sandbox.confine({ writable: [root], readable, loopback: true });
  const found =
    settings.checks?.map((command) => readCheck(root, command)) ??
    discoverChecks(root, tracked, projects, runtime.managers);
  const commands = found.map(({ command }) => command);
  const templateChecks = found.flatMap(({ command, folder, checker }) => (checker ? { command, folder, checker } : []));
  const ignoredWords = ignoredCode.wordsBeside(tracked);
  const hideIgnored = ignoredWords?.hide;
  const { minutes, minutesPerCheck } = settings.limits;
  const checked = shortHash(
    [[...entries], installed, notes, commands, settings.checksWithNetwork, runtime.node.version, sandbox.missing],
    24,
  );
  const site = { root, confine, runtime, timeoutMs: Math.min(minutesPerCheck, minutes * SHARE_FOR_CHECKS) * 60_000 };
  const cache = new DiskCache(path.join(cacheFolder, `memo-${path.basename(root)}`));
  const stamp = shortHash([[...entries], installed], 32);
  const compiler = new Compiler({
    root,
    files: [...tracked, ...ignoredCode.copies],
    templateChecks,
    hideIgnored,
    confine: sandbox.confine({ readable: [root, ...readable] }),
    cache: { store: cache, stamp },
  });
  const generators = new GeneratedCode({
    ...site,
    clone,
    snapshot,
    projects,
    progress: request.progress,
    restore,
    compiler,
  });
  const checkOptions: Omit<CheckOptions, 'cacheFile'> = {
    ...site,
    commands,
    templateChecks,
    hideIgnored,
    online: {
      commands: settings.checksWithNetwork,
      confine: sandbox.confine({ writable: [root], readable, loopback: true, network: true }),
    },
    prepare: async () => {
      await generators.remove();
      return tracked.some((file) => file.endsWith('.gitattributes')) ? copyLfsFiles(repo) : undefined;
    },
    restore,
  };
  // It lives beside our own writes to the clone, so it must not be able to put a link in a file's place.
  const modules = projects
    .map((project) => path.join(root, project, 'node_modules'))
    .filter((folder) => lstatSync(folder, { throwIfNoEntry: false })?.isDirectory());
  const readOnly = sandbox.confine({ writable: modules, readable: [root, ...readable] });
  const lintSite = {
    root,
    tracked,
    rules: settings.rules,
    confine: readOnly,
    node: nodeForOwnCode(runtime.node),
    lintCache: new LintCache(cache, entries, installed),
    generators,
  };
  const [linters, formatter] = [new Linters(lintSite, hideIgnored), new Formatter(lintSite)];
  const grader = new Grader(sandbox.confine({}), cache);
  const tools = {
    linters,
    formatter,
    grader,
    compiler,
    ignoredWords,
    oldestRuntimeOf: (file: string) => oldestRuntimeOf(root, file),
  };
  const isSwept = isSweptBy(settings, path.relative(repo.checkout.root, repo.checkout.dir));
  const onDisk = readSuppressions(root, tracked);
  const advice = settings.sandbox === 'off' ? '' : ` ${HOW_TO_GET_A_SANDBOX}`;
  if (sandbox.missing) notes.push(`The repo's code ran without a sandbox, because ${sandbox.missing}.${advice}`);
  if (sandbox.warning) notes.push(sandbox.warning);
  const close = async (): Promise<void> => {
    await Promise.all([linters.close(), formatter.close(), grader.close(), compiler.close()]);
    cache.save();
  };
  const toolFailures = (): number => sum([linters, formatter, grader, compiler].map((tool) => tool.toolFailures));
  const over: Toolchain['over'] = (texts, linesInDraft) => {
    const overlay = new Map([...texts].filter(([file, text]) => text !== readIfThere(path.join(root, file))));
    const suppressions = onDisk.map((file) => ({ ...file, text: overlay.get(file.name) ?? file.text }));
    const workspace = new Workspace(root, judgeOptions(settings), tools, {
      isSwept: (file) => entries.has(file) && isSwept(file),
      budget: new LineBudget(settings.limits, linesInDraft),
      suppressions,
      attributes,
      cache,
      overlay,
    });
    const baseline = shortHash([checked, [...overlay]], 24);
    const checks = new Checks({
      ...checkOptions,
      overlay,
      cacheFile: path.join(cacheFolder, `checks-v2-${baseline}.json`),
    });
    return { ...tools, cache, workspace, suppressions, checks, notes, isInstalled, toolFailures, over, close };
  };
  return over(new Map());
}
