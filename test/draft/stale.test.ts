import { expect, test } from 'vitest';
import { warningsFor } from '../../src/draft/records/last-verdict.js';
import { git, writeFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { BRANCH, createRepo, eslintConfig, fates, fixable, fixed, linkPackages } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { blocksOf, HEADER, isFixed, labelOf, lookAlike, textOf } from './history-code.js';

const cart = (keyword = 'let', more = '') =>
  `export function cart(price, fee) {\n  ${keyword} total = price;\n  // Apart.\n  // Further apart.\n${more}  return total + fee;\n}\n`;
const ADDS_FEE = '  total += fee;\n';

/** A file as it would be if the draft were merged now. */
function merged(repo, file) {
  const tree = repo.look('merge-tree', '--write-tree', 'origin/main', `origin/${BRANCH}`);
  return `${git(repo.desk, 'show', `${tree}:${file}`)}\n`;
}

const top = async (repo) => (await repo.draft()).body.split(/\r?\n/).filter(Boolean)[1];
const comments = async (repo) => (await repo.draft()).comments;

slowTest('a fix that the base has made wrong is withdrawn, not declined, and the others stay', async () => {
  const repo = await createRepo({ 'a.js': `${cart()}\n${fixable('one')}` });
  await repo.runNight();
  const tip = repo.tip();

  const harmless = repo.pushToBase({ 'notes.md': 'news\n' });
  const steps = [];
  const quiet = await repo.runNight({ progress: (_, text) => steps.push(text) });
  expect([quiet.draft.action, repo.tip()]).toEqual(['unchanged', tip]);
  expect(steps.join()).not.toContain('judging');
  expect((await repo.draft()).body).toContain(`merged with \`${harmless.slice(0, 12)}\``);

  repo.pushToBase({ 'a.js': `${cart('let', ADDS_FEE)}\n${fixable('one')}` });
  expect(merged(repo, 'a.js')).toContain(cart('const', ADDS_FEE));
  const night = await repo.runNight();
  expect(merged(repo, 'a.js')).toBe(`${cart('let', ADDS_FEE)}\n${fixed('one')}`);
  expect([night.draft.action, fates(night), (await repo.draft()).title]).toEqual([
    'appended',
    [],
    'nightmend: 1 ESLint fix in 1 file',
  ]);
  expect(night.notes.join()).toMatch(/prefer-const at a.js:2 no longer holds and is withdrawn/);

  repo.pushToBase({ 'a.js': `${cart()}\n${fixable('one')}` });
  expect(fates(await repo.runNight())).toEqual(['cart fixed']);
});

slowTest("a person's changes stay, and a stale fix that they edited is named at the top", async () => {
  const repo = await createRepo({ 'a.js': cart(), 'b.js': cart(), 'c.js': fixable('one') });
  await repo.runNight();
  const edited = (text) => text.replace('= price', '= price * 2');
  const amended = `${fixed('one').replace('{\n    ', '{\n    // Mine.\n    ')}`;
  repo.onDraft((run) => (writeFiles(repo.desk, { 'c.js': amended }), run('commit', '--all', '--amend', '--no-edit')));
  repo.pushToDraft({ 'a.js': `${cart('const')}// Mine.\n`, 'b.js': edited(cart('const')) });
  repo.pushToBase({
    'a.js': cart('let', ADDS_FEE),
    'b.js': cart('let', ADDS_FEE),
    'c.js': `${fixable('one')}// Theirs.\n`,
  });

  await repo.runNight();
  expect(merged(repo, 'a.js')).toBe(`${cart('let', ADDS_FEE)}// Mine.\n`);
  expect(merged(repo, 'b.js')).toBe(edited(cart('const', ADDS_FEE)));
  expect(merged(repo, 'c.js')).toBe(`${amended}// Theirs.\n`);
  expect(await top(repo)).toMatch(/Do not merge this yet.*1 fix no longer holds.*undoing a person's change/);
  expect(await comments(repo)).toEqual([expect.stringContaining('`b.js:2` `prefer-const`')]);

  repo.pushToDraft({ 'b.js': edited(cart('let', ADDS_FEE)) });
  await repo.runNight();
  expect((await repo.draft()).body).not.toContain('Do not merge');
});

slowTest('the checks run on the merge, and the top says when they vouch for nothing', async () => {
  const repo = await createRepo(
    { 'a.js': fixable('one'), 'b.js': fixable('two'), 'check.sh': 'true\n' },
    { config: { checks: ['sh check.sh'] } },
  );
  await repo.runNight();
  expect(await top(repo)).toMatch(/^\*\*2 fixes/);

  repo.pushToBase({ 'check.sh': "grep -q 'if (a) return' a.js\n" });
  const night = await repo.runNight();
  expect([merged(repo, 'a.js'), merged(repo, 'b.js')]).toEqual([fixable('one'), fixed('two')]);
  expect([fates(night), await top(repo)]).toEqual([['one fails-checks'], expect.stringMatching(/^\*\*1 fix/)]);

  repo.pushToBase({ 'check.sh': 'no-such-program\n', 'a.js': fixed('one') });
  await repo.runNight();
  expect(await top(repo)).toBe('> **These fixes are untested:** `sh check.sh` could not run.');
});

test.for([
  [{ outcome: 'already-red' }, 'was already failing.'],
  [{ outcome: 'already-red', cause: 'timed-out' }, 'timed out.'],
  [{ outcome: 'no-new-errors' }, 'was already failing, and shows only that no type error is new.'],
])('the warning for a check that is %j', ([check, why]) => {
  const checks = [
    { command: 'npm test', ...check },
    { command: 'tsc', outcome: 'passed' },
  ];
  expect(warningsFor({ base: 'abc', checks, stale: [] }, 'abc')).toEqual([
    `> **These fixes are untested:** \`npm test\` ${why} Only 1 other check passes.`,
  ]);
});

slowTest('a fix that git merges into a new look-alike is made again in its own place', async () => {
  const callbacks = (...labels) => textOf([HEADER, ...labels.map(lookAlike)]);
  const repo = await createRepo({ 'a.js': callbacks('f1') });
  await repo.runNight();
  repo.pushToDraft({ 'notes.md': 'mine\n' });
  repo.pushToBase({ 'a.js': callbacks('f2', 'f1').replace(/(let total =)(?![^]*let total)/, '$1 ') });
  expect(blocksOf(merged(repo, 'a.js')).filter(isFixed).map(labelOf)).toEqual(['f2']);

  expect((await repo.runNight()).notes.join()).toContain('other code that looks alike');
  expect(blocksOf(merged(repo, 'a.js')).filter(isFixed).map(labelOf)).toEqual(['f2', 'f1']);
});

slowTest('a pull request that is ready gets one comment and no push', async () => {
  const repo = await createRepo({ 'a.js': cart(), 'b.js': fixable('one') });
  await repo.runNight();
  const tip = repo.tip();
  await repo.forge.markReady(1);
  repo.pushToBase({ 'a.js': cart('let', ADDS_FEE) });
  await repo.runNight();
  expect([(await repo.runNight()).draft.action, repo.tip()]).toEqual(['paused', tip]);
  expect(await comments(repo)).toEqual([expect.stringMatching(/Do not merge.*ready for review[^]*`a.js:2`/)]);
});

slowTest('a draft at its size limit still follows the base, and loses a stale fix', async () => {
  const repo = await createRepo({ 'a.js': cart(), 'b.js': fixable('one') });
  await repo.runNight();
  repo.config.limits = { changedLinesPerDraft: 2 };
  const harmless = repo.pushToBase({ 'notes.md': 'news\n' });
  expect((await repo.runNight()).draft.action).toBe('paused');
  expect((await repo.draft()).body).toContain(`merged with \`${harmless.slice(0, 12)}\``);

  repo.pushToBase({ 'a.js': cart('let', ADDS_FEE) });
  await repo.runNight();
  expect([merged(repo, 'a.js'), merged(repo, 'b.js')]).toEqual([cart('let', ADDS_FEE), fixed('one')]);
});

slowTest('a moved file, a renamed local, a removed import and a function that has become complex', async () => {
  const gap = '  // Apart.\n  // Further apart.\n';
  const grown = (more = '') => `export function grown(a) {\n  if (a) return 1;\n${gap}${more}  return a;\n}\n`;
  const tag = (name, more = '') =>
    `export function tag(id, ids) {\n  return ids.map((${name}) => {\n    String(${name});\n${gap}${more}    return 1;\n  });\n}\n`;
  const model = await startModel(() => says('entry'));
  const imports = (more = '') => `import { cart, spare } from './lib.js';\n${gap}export const all = [cart];\n${more}`;
  const repo = await createRepo(
    {
      'eslint.config.mjs': eslintConfig(['curly', 'prefer-const', 'no-shadow', 'no-unused-vars']),
      'lib.js': 'export const cart = 1;\nexport const spare = 2;\n',
      'old.js': `${cart()}\n${fixable('one')}`,
      'grown.js': grown(),
      'tag.js': tag('id'),
      'imports.js': imports(),
    },
    { config: { model: { baseUrl: model.baseUrl, mode: 'rewrite' } } },
  );
  await repo.runNight();
  expect(repo.inDraft('tag.js')).toBe(tag('entry'));
  const base = {
    'tag.js': tag('id', '    if (ids.length === 1234) { return id; }\n'),
    'grown.js': grown('  a.n = a.b && a.c && a.d && a.e && a.f && a.g && a.h && a.i && a.j && a.k;\n'),
    'imports.js': imports('export const more = spare;\n'),
  };
  repo.onBase((run) => (run('mv', 'old.js', 'new.js'), run('commit', '--message=Move')));
  repo.pushToBase({ ...base, 'new.js': `${cart('let', ADDS_FEE)}\n${fixable('one')}` });

  const { notes } = await repo.runNight({ noModel: true });
  expect(notes.join('\n')).toMatch(/grown.js:3 no longer holds.*grown has complexity 11/);
  expect(notes.join('\n')).toMatch(/imports.js:1 no longer holds.*does not report this finding/);
  for (const [file, text] of Object.entries(base)) expect(merged(repo, file)).toBe(text);
  expect(merged(repo, 'new.js')).toBe(`${cart('let', ADDS_FEE)}\n${fixed('one')}`);

  await repo.untick('`one`');
  await repo.runNight({ noModel: true });
  expect([await repo.draft(), repo.look('show', 'origin/main:new.js')]).toEqual([
    undefined,
    expect.stringContaining(fixable('one').trim()),
  ]);
});

slowTest(
  'types and `async` are judged again when another file changes, and those that hold are left alone',
  async () => {
    const rules = ['no-explicit-any', 'require-await', 'explicit-function-return-type', 'no-unused-vars'];
    const levels = Object.fromEntries(rules.map((rule) => [`@typescript-eslint/${rule}`, 'error']));
    const files = {
      'user.ts': "export const user = { name: 'a' };\nexport const size = 1;\nexport const spare = 1;\n",
      'name.ts': "import { user } from './user';\n\nexport function name() {\n  return user.name;\n}\n",
      'size.ts':
        "import { size, spare } from './user';\n\nexport function twice() {\n  return size * 2;\n}\n\nexport function half() {\n  const n: any = size;\n  return n / 2;\n}\n",
      'wait.ts':
        'async function one(): Promise<number> {\n  return 1;\n}\n\nexport async function two(): Promise<number> {\n  return (await one()) + 1;\n}\n',
    };
    const repo = await createRepo(
      {
        'eslint.config.mjs': `import ts from 'typescript-eslint';
export default [ts.configs.base, { files: ['**/*.ts'], languageOptions: { parserOptions: { projectService: true } }, rules: ${JSON.stringify(levels)} }];\n`,
        'tsconfig.json': { compilerOptions: { strict: true, module: 'preserve', lib: ['es2022'], types: [] } },
        ...files,
      },
      { config: { checks: [] } },
    );
    linkPackages(repo, 'typescript-eslint');
    await repo.runNight();
    const [tip, sized] = [repo.tip(), repo.inDraft('size.ts')];
    expect([repo.inDraft('name.ts'), repo.inDraft('wait.ts')]).toEqual([
      expect.stringContaining('name(): string'),
      expect.stringMatching(/^function one/),
    ]);

    repo.pushToBase({ 'user.ts': `${files['user.ts']}export const more = 1;\n` });
    expect([(await repo.runNight()).notes.join(), repo.tip()]).toEqual([expect.not.stringContaining('holds'), tip]);

    const waits = `${files['wait.ts']}\nexport const later = one().then(String);\n`;
    repo.pushToBase({ 'user.ts': files['user.ts'].replace("'a'", '1'), 'wait.ts': waits });
    const { notes } = await repo.runNight();
    expect(notes.join('\n')).toMatch(/Not every caller awaits[^]*name.ts:3 no longer holds.*TS2322/);
    expect(['name.ts', 'wait.ts', 'size.ts'].map((file) => merged(repo, file))).toEqual([
      files['name.ts'].replace('name()', 'name(): number'),
      waits,
      sized,
    ]);
  },
);
