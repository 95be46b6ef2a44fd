import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { ESLint } from 'eslint';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { OwnerFile, RepoEntry, SECTIONS } from '../src/config/schema.js';
import { RULES, TRUSTED_RULES } from '../src/recipes/all-rules.js';
import { TOOLS } from '../src/mcp/tools/all.js';
import { REASONS } from '../src/result/reasons.js';
import { PROJECT } from './support/git.js';

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8');
const sectionKeys = Object.entries(SECTIONS).flatMap(([section, { shape }]) =>
  Object.keys(shape).map((key) => `${section}.${key}`),
);
const topKeys = Object.keys({ ...OwnerFile.shape, ...RepoEntry.shape }).filter((key) => !(key in SECTIONS));

test.for([
  ['docs/configuration.md', [...topKeys, ...sectionKeys]],
  ['docs/reports.md', Object.keys(REASONS)],
  ['docs/fixes.md', RULES.filter(({ recipe, naming }) => recipe ?? naming).flatMap(({ names }) => names)],
  ['docs/editors.md', TOOLS.map(({ name }) => name)],
  ['docs/the-judge.md', TRUSTED_RULES],
])('%s names everything of its kind', ([file, names]) => {
  expect(names.filter((name) => !read(file).includes(`\`${name}\``))).toEqual([]);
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
