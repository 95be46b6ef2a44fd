import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { ESLint } from 'eslint';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { OwnerFile, RepoEntry, SECTIONS } from '../src/config/schema.js';
import { FLAG_ONLY_RULES, RULES, TRUSTED_RULES } from '../src/recipes/all-rules.js';
import { EDITOR_TOOLS } from '../src/mcp/tools/all.js';
import { TYPE_LABELS } from '../src/result/fix-labels.js';
import { KINDS } from '../src/kinds/all-kinds.js';
import { EFFECTS, ORIGINS } from '../src/result/proposal.js';
import { REASONS } from '../src/result/reasons.js';
import { PROJECT } from './support/git.js';

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8');
const sectionKeys = Object.entries(SECTIONS).flatMap(([section, { shape }]) =>
  Object.keys(shape).map((key) => `${section}.${key}`),
);
const topKeys = Object.keys({ ...OwnerFile.shape, ...RepoEntry.shape }).filter((key) => !(key in SECTIONS));
const valuesOf = (key) => z.toJSONSchema(OwnerFile.shape[key]).enum.map((value) => JSON.stringify(value));
const fixedRules = RULES.filter(
  (rule) => rule.recipe ?? rule.naming ?? rule.typeQuestion ?? rule.declarationRecipe,
).flatMap(({ names }) => names);
const sectionOf = (file, title) =>
  read(file)
    .split(/^## /m)
    .find((section) => section.startsWith(`${title}\n`));
const firstCells = (table) => [...table.matchAll(/^\| (`.*?) +\|/gm)].flatMap(([, cell]) => cell.match(/[\w-]+/g));

test.for([
  ['docs/configuration.md', [...topKeys, ...sectionKeys]],
  ['docs/reports.md', Object.keys(REASONS)],
  ['docs/fixes.md', [...fixedRules, ...KINDS.map(({ name }) => name), ...TYPE_LABELS]],
  ['docs/proposals.md', [...EFFECTS, ...ORIGINS]],
  ['docs/configuration.md', ['scope', 'moduleLevel', 'complexFunctions'].flatMap(valuesOf)],
  ['docs/editors.md', EDITOR_TOOLS.map(({ name }) => name)],
  ['docs/the-judge.md', TRUSTED_RULES],
])('%s names everything of its kind', ([file, names]) => {
  expect(names.filter((name) => !read(file).includes(`\`${name}\``))).toEqual([]);
});

test('docs/fixes.md lists no kind or recipe that is not there, and just the rules that are left to a person', () => {
  const section = (title) => sectionOf('docs/fixes.md', title);
  expect(firstCells(section('Kinds of change')).sort()).toEqual(KINDS.map(({ name }) => name).sort());
  expect(fixedRules).toEqual(expect.arrayContaining(firstCells(section('Recipes'))));
  const left = section('Left to a person')
    .split('this list:')[1]
    .match(/(?<=`)[\w/-]+(?=`)/g);
  expect(left.sort()).toEqual(FLAG_ONLY_RULES.map((rule) => rule.replace('@typescript-eslint/', '')).sort());
});

test('every rule file is in the list of rules', async () => {
  for (const file of fs.readdirSync(path.join(PROJECT, 'src/recipes/rules'))) {
    const exported = Object.values(await import(path.join(PROJECT, 'src/recipes/rules', file))).flat();
    expect(
      exported.filter((rule) => rule.names && !RULES.includes(rule)),
      file,
    ).toEqual([]);
  }
});

test('docs/development.md has the folders in their import order, and names only files that are there', () => {
  const layers = /LAYERS = \[([^\]]*)/.exec(read('eslint.config.js'))[1].match(/\w+/g);
  expect(firstCells(sectionOf('docs/development.md', 'Folders'))).toEqual(layers);
  const named = read('docs/development.md').match(/(?<=`)(src|test)\/[^`]*(?=`)/g);
  expect(named.filter((file) => !fs.existsSync(path.join(PROJECT, file)))).toEqual([]);
});

// `npx vitest run test/docs.test.ts --update` writes the file anew.
test('the published JSON Schema is the one that the config is checked by', async () => {
  const schema = z.toJSONSchema(OwnerFile, { io: 'input', target: 'draft-7' });
  schema.properties.repos.items = { anyOf: [{ type: 'string', minLength: 1 }, schema.properties.repos.items] };
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  expect(
    validate({
      repos: ['~/shop', { path: '~/blog', scope: 'all' }],
      rules: { curly: ['warn', 'all'] },
      limits: { minutes: null },
    }),
  ).toBe(true);
  expect(validate({ scop: 'all' })).toBe(false);
  await expect(await format(JSON.stringify(schema), { parser: 'json', printWidth: 120 })).toMatchFileSnapshot(
    '../docs/config.schema.json',
  );
});

test('the lint rule on import order covers every folder of src', async () => {
  const eslint = new ESLint({ cwd: PROJECT });
  for (const folder of fs.readdirSync(path.join(PROJECT, 'src')).filter((name) => name !== 'cli')) {
    const [{ messages }] = await eslint.lintText("import '../cli/main.js';\n", { filePath: `src/${folder}/probe.js` });
    expect(
      messages.map(({ ruleId }) => ruleId),
      folder,
    ).toEqual(['no-restricted-imports']);
  }
});

test('every link in the manual leads to a file, and to a heading there', () => {
  const pages = [
    'README.md',
    ...fs
      .readdirSync(path.join(PROJECT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^:)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return fs.existsSync(path.join(PROJECT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
