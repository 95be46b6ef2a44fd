import { expect } from 'vitest';
import { commitFiles } from '../support/git.js';
import { says, startModel } from '../support/model.js';
import { createTypedCheckout, dryRun } from '../support/proposals.js';
import { createCheckout, createRepo, fixable } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { typedEslintConfig } from '../support/typed-project.js';

const banning = (selector, message) =>
  `export default [{ files: ['**/*.js'], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } }, rules: { curly: 1, 'no-restricted-syntax': [1, ${JSON.stringify({ selector, message })}] } }];\n`;
const site = (name, call = 'alert', from) =>
  `${from ? `import { ${call.split('.')[0]} } from '${from}';\n\n` : ''}export function ${name}(why) {\n  ${call}(why);\n}\n`;
const FILES = {
  'eslint.config.mjs': banning("CallExpression[callee.name='alert']", 'Dialogs block. Show a toast.'),
  'ui.js': 'export const toast = { error() {} };\nexport const banner = () => {};\n',
  ...Object.fromEntries(['a', 'b', 'c', 'deep/d'].map((name) => [`${name}.js`, site(name.at(-1))])),
};

slowTest("a person's commit on the draft is offered at the other sites, and holds once it is ticked", async () => {
  const repo = await createRepo({ ...FILES, 'plain.js': fixable('one') });
  await repo.runNight();
  expect((await repo.draft()).body).toContain('Fix one of the 4 findings of `no-restricted-syntax` by hand');
  repo.pushToDraft({ 'a.js': site('a', 'toast.error', './ui.js') });
  expect((await repo.runNight()).proposals).toMatchObject([{ origin: 'draft', findings: 3, effect: 'changes' }]);
  expect((await repo.draft()).body).toMatch(/Learned from `a.js` in commit[^]*"pattern": "alert\(\$\$\$A\)"/);

  await repo.tick('<!-- proposal:');
  await repo.merge('squash');
  repo.pushToBase({ 'a.js': null });
  repo.loseState();
  await repo.runNight();
  expect(repo.inDraft('deep/d.js')).toBe(site('d', 'toast.error', '../ui.js'));
});

slowTest('history teaches the newest example that still stands', async () => {
  const repo = createCheckout({ ...FILES, 'e.js': site('e') }, { sandbox: 'off' });
  commitFiles(repo.dir, { 'a.js': site('a', 'banner', './ui.js') });
  commitFiles(repo.dir, { 'b.js': site('b', 'toast.error', './ui.js') });
  commitFiles(repo.dir, { 'c.js': site('c', 'confirm') });
  commitFiles(repo.dir, { 'c.js': 'export const c = 1;\n' });
  const { proposals } = await dryRun(repo);
  expect(proposals).toMatchObject([{ origin: 'history', findings: 2, replacement: { rewrite: 'toast.error($$$A)' } }]);
});

slowTest('a banned import is replaced at its uses', async () => {
  const page = (name, from, props = '') =>
    `import ${name} from './${from}.js';\n\nexport const Page = () => <${name} open${props}>Hi</${name}>;\n`;
  const repo = createCheckout(
    {
      ...FILES,
      'eslint.config.mjs': banning("ImportDeclaration[source.value='./modal.js']", 'It is old.'),
      'modal.js': 'export default () => 1;\n',
      'dialog.js': 'export default () => 2;\n',
      'a.js': page('Modal', 'modal', ' inline'),
      'b.js': page('Modal', 'modal', ' size="lg"'),
    },
    { sandbox: 'off' },
  );
  commitFiles(repo.dir, { 'a.js': page('Dialog', 'dialog') });
  const night = await dryRun(repo, { accept: ['all'] });
  expect(night.textOf('b.js')).toBe(page('Dialog', 'dialog', ' size="lg"'));
});

slowTest('a deprecation that names its successor', async () => {
  const repo = createTypedCheckout({
    'eslint.config.mjs': typedEslintConfig(['ts/no-deprecated'], { typed: true, more: "{ ignores: ['*.mjs'] }" }),
    'lib.ts':
      '/** @deprecated Use {@link load} */\nexport const fetchAll = () => 1;\nexport const load = () => 1;\n/** @deprecated Use {@link load}, or {@link Date} */\nexport const vague = 1;\n',
    'a.ts':
      "import { fetchAll, vague } from './lib';\nexport const f = (text: string) => [fetchAll(), text.trimLeft(), vague];\n",
  });
  const night = await dryRun(repo, { accept: ['no-deprecated'] });
  expect(night.textOf('a.ts')).toBe(
    "import { vague, load } from './lib';\nexport const f = (text: string) => [load(), text.trimStart(), vague];\n",
  );
  expect(night.proposals.map(({ origin }) => origin)).toEqual(['deprecation', 'deprecation']);
});

slowTest("the model writes one example for a group, hears the judge's objection, and is not asked again", async () => {
  const isExample = ({ messages }) => messages[0].content.startsWith('You fix one lint finding. Reply');
  const model = await startModel((request) =>
    says(request.messages.length > 2 ? '{"code": "toast.error(why)"}' : '```js\ntost(why)\n```'),
  );
  const repo = createCheckout(
    { ...FILES, 'use.js': site('use', 'toast.error', './ui.js') },
    { sandbox: 'off', model: { baseUrl: model.baseUrl } },
  );
  for (let night = 0; night < 2; night += 1)
    expect((await repo.runNight({ dryRun: true })).proposals).toMatchObject([
      { origin: 'model', findings: 4, accepted: false, replacement: { import: "import { toast } from './ui.js'" } },
    ]);
  const [first, second, third] = model.requests.filter(isExample).map(({ messages }) => messages.at(-1).content);
  expect([first, second, third]).toEqual([
    expect.stringMatching(/export const toast[^]*toast\.error\(why\)/),
    expect.stringContaining('tost, which this file neither declares nor imports'),
    undefined,
  ]);
});

slowTest("the model's example may neither make up a class name nor drop another", async () => {
  const answers = ['text-12px muted', 'small', 'small muted'];
  const model = await startModel(({ messages }) => says(`<b className="${answers[messages.length / 2 - 1]}" />`));
  const page = 'export const Page = () => <b className="tiny muted" />;\n';
  const repo = createCheckout(
    {
      'eslint.config.mjs': banning('Literal[value=/tiny/]', 'Too small to read. The floor is small.'),
      ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.js`, page])),
    },
    { sandbox: 'off', model: { baseUrl: model.baseUrl } },
  );
  const { proposals } = await repo.runNight({ dryRun: true });
  expect(proposals).toMatchObject([{ findings: 4, replacement: { text: 'tiny', rewrite: 'small' } }]);
  const heard = model.requests.map(({ messages }) => messages.at(-1).content);
  expect(heard).toContainEqual(expect.stringContaining('no class text-12px'));
  expect(heard).toContainEqual(expect.stringContaining('tiny, muted, and keep the others'));
});

slowTest(
  'the model fills the words of each site, without placeholders or duplicates, and the draft lists them',
  async () => {
    const answers = ['image', 'Company logo', 'Company logo', 'Team photo', 'TODO', 'Old map'];
    const model = await startModel(({ messages }) =>
      says(messages[0].content.includes('Write the value of alt') ? answers.shift() : 'No.'),
    );
    const image = (name, alt = '') =>
      `export const ${name} = () => <img src="${name}.png"${alt && ` alt="${alt}"`} />;\n`;
    const replacements = [
      { rule: 'no-restricted-syntax', pattern: '<img $$$A />', rewrite: '<img $$$A alt="$WORDS" />' },
    ];
    const repo = await createRepo(
      {
        'eslint.config.mjs': banning("JSXOpeningElement[name.name='img'][attributes.length=1]", 'Add an alt text.'),
        'a.js': image('logo') + image('team') + image('third') + image('map', 'Old map'),
      },
      { config: { replacements, model: { baseUrl: model.baseUrl } } },
    );
    const { findings } = await repo.runNight();
    expect(repo.inDraft('a.js')).toBe(
      image('logo', 'Company logo') + image('team', 'Team photo') + image('third') + image('map', 'Old map'),
    );
    expect([findings[2].detail, (await repo.draft()).body]).toEqual([
      expect.stringContaining('in use already'),
      expect.stringMatching(/`Company logo`[^]*`Team photo`/),
    ]);
  },
);
