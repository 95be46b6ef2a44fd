import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { loadOwnerConfig } from '../../src/config/settings.js';
import { sweep } from '../../src/night/sweep.js';
import { commitFiles, git, PROJECT, scratch, tryGit, writeFiles } from './git.js';
import { startGitHub } from './github.js';
import { hasSandbox } from './sandbox.js';

export const BRANCH = 'nightmend/main';
export const CLI = path.join(PROJECT, 'dist/src/cli/main.js');
const RULES = ['curly', 'eqeqeq', 'no-param-reassign', 'no-shadow', 'no-var', 'prefer-const', 'prefer-template'];

export function eslintConfig(rules = RULES) {
  return `export default [{ files: ['**/*.js'], rules: ${JSON.stringify(Object.fromEntries(rules.map((rule) => [rule, 'warn'])))} }];\n`;
}

/** A function with one finding that ESLint can fix. */
export const fixable = (name) => `export function ${name}(a) {\n  if (a) return '${name}';\n  return a;\n}\n`;
export const fixed = (name) => `export function ${name}(a) {\n  if (a) {\n    return '${name}';\n  }\n  return a;\n}\n`;
export const shadowing = 'export function tag(id, ids) {\n  return ids.map((id) => ({ id })).concat(id);\n}\n';
export const complex = `export function knot(a) {\n  var n = 0;\n${'  if (a > n) n += 1;\n'.repeat(9)}  return n;\n}\n`;

/** In two parts, so that no scanner takes this file for a leak. */
export const SECRET = 'ghp_' + 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx';

export function runCli(args, env = {}, options = {}) {
  let child;
  const done = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      [CLI, ...args],
      { env: { ...process.env, ...env }, maxBuffer: 1e8, ...options },
      (error, stdout, stderr) => resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
  return Object.assign(done, { child });
}

/** An owner's checkout with no remote: an empty release, then these files. */
export function createCheckout(files, config = {}) {
  const root = scratch();
  const dir = path.join(root, 'shop');
  git(root, 'init', '--quiet', '--initial-branch=main', dir);
  git(dir, 'config', 'user.name', 'Owner');
  git(dir, 'config', 'user.email', 'owner@example.invalid');
  commitFiles(dir, {}, 'Start');
  git(dir, 'tag', 'v1.0.0');
  commitFiles(
    dir,
    Object.fromEntries(
      Object.entries({ 'eslint.config.mjs': eslintConfig(), '.gitignore': 'node_modules\n', ...files }).filter(
        ([, content]) => content !== null,
      ),
    ),
  );

  const repo = {
    root,
    dir,
    home: path.join(root, 'home'),
    config,
    env: {},
    /** The environment of a run. No test looks for a model on a default port. */
    environment(home = repo.home) {
      writeFiles(home, {
        'config.json': {
          ...(!hasSandbox && { sandbox: 'off' }),
          ...repo.config,
          model: { searchUrls: [], ...repo.config.model },
        },
      });
      return { NIGHTMEND_HOME: home, ...repo.env };
    },
    async runNight({ home = repo.home, ...options } = {}) {
      const { result, patch } = await sweep({
        dir,
        owner: loadOwnerConfig(repo.environment(home)),
        progress: () => {},
        ...options,
      });
      return { ...result, patch };
    },
    run: (...args) => runCli(['run', dir, ...args], repo.environment()),
    /** A file as it would be with a night's patch applied. */
    patched(patch, file) {
      const copy = fs.mkdtempSync(path.join(root, 'patched-'));
      git(root, 'clone', '--quiet', dir, copy);
      writeFiles(copy, { '.git/night.patch': patch });
      if (patch) git(copy, 'apply', '.git/night.patch');
      return fs.readFileSync(path.join(copy, file), 'utf8');
    },
  };
  return repo;
}

/** A checkout whose origin is on a forge, and a person with a clone of their own. */
export async function createRepo(files, { config = {}, startForge = startGitHub } = {}) {
  const forge = await startForge();
  // The forge is the subject here, and the sandbox costs time in every night.
  const repo = createCheckout(files, { sandbox: 'off', ...config });
  git(repo.dir, 'remote', 'add', 'origin', forge.origin);
  git(repo.dir, 'push', '--quiet', '--tags', forge.peoplesUrl, 'main');
  await forge.ready?.();
  repo.env.GITHUB_TOKEN = forge.token;
  const desk = path.join(repo.root, 'desk');
  git(repo.root, 'clone', '--quiet', forge.peoplesUrl, desk);

  const fetch = () => git(desk, 'fetch', '--quiet', '--prune');
  function onBranch(branch, act) {
    fetch();
    git(desk, 'checkout', '--quiet', '--force', '--detach', `origin/${branch}`);
    act((...args) => git(desk, ...args));
    git(desk, 'push', '--quiet', '--force', 'origin', `HEAD:refs/heads/${branch}`);
    return git(desk, 'rev-parse', 'HEAD');
  }
  const look = (...args) => (fetch(), tryGit(desk, ...args));
  const draft = async () => (await forge.pulls()).findLast(({ state }) => state === 'open');
  async function editBody(change) {
    const { number, body } = await draft();
    await forge.edit(number, { body: change(body) });
  }
  const setBox = (from, to, words) =>
    editBody((body) =>
      body
        .split('\n')
        .map((line) => (line.includes(words) ? line.replace(from, to) : line))
        .join('\r\n'),
    );

  return Object.assign(repo, {
    forge,
    desk,
    draft,
    editBody,
    look,
    onBase: (act) => onBranch('main', act),
    onDraft: (act) => onBranch(BRANCH, act),
    pushToBase: (changes) => onBranch('main', () => commitFiles(desk, changes)),
    pushToDraft: (changes) => onBranch(BRANCH, () => commitFiles(desk, changes, 'Mine')),
    tag: (name) => (fetch(), git(desk, 'push', '--quiet', 'origin', `origin/main:refs/tags/${name}`)),
    deleteBranch: () => git(desk, 'push', '--quiet', 'origin', `:refs/heads/${BRANCH}`),
    tip: () => look('rev-parse', '--verify', `origin/${BRANCH}`),
    inDraft: (file) => `${look('show', `origin/${BRANCH}:${file}`)}\n`,
    /** Oldest first. */
    draftCommits: (format = '%H') =>
      look('log', '--reverse', `--format=${format}`, `origin/main..origin/${BRANCH}`).split('\n'),
    untick: (words) => setBox('- [x]', '- [ ]', words),
    tick: (words) => setBox('- [ ]', '- [x]', words),
    close: async () => forge.edit((await draft()).number, { state: 'closed' }),
    merge: async (how) => forge.merge((await draft()).number, how),
    loseState: () => fs.rmSync(repo.home, { recursive: true, force: true }),
  });
}

/** Each finding as `function status-or-reason`, for short assertions. */
export function fates({ findings }) {
  return findings.map((finding) => `${finding.function} ${finding.reason ?? finding.status}`);
}

/** Installs packages of this project in a checkout, as links. */
export function linkPackages({ dir }, ...names) {
  fs.mkdirSync(path.join(dir, 'node_modules'), { recursive: true });
  for (const name of names)
    fs.symlinkSync(path.join(PROJECT, 'node_modules', name), path.join(dir, 'node_modules', name));
}

/** Runs ESLint at the draft's tip, as the repo's own lint script would. */
export function lintDraft(repo, ...flags) {
  git(repo.desk, 'checkout', '--quiet', '--force', repo.tip());
  const eslint = path.join(PROJECT, 'node_modules/.bin/eslint');
  const { status, stdout } = spawnSync(eslint, ['--format=json', ...flags], { cwd: repo.desk, encoding: 'utf8' });
  const findings = JSON.parse(stdout || '[]').flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId }) => `${path.basename(filePath)} ${ruleId}`),
  );
  return { code: status, findings };
}
