import { expect, test } from 'vitest';
import { commitFixes } from '../../src/draft/commit/commits.js';
import { findConvention } from '../../src/draft/commit/convention.js';
import { prepareDraft } from '../../src/draft/prepare.js';
import { activeFixes, readTrailers } from '../../src/draft/records/trailers.js';
import { readCheckout } from '../../src/git/checkout.js';
import { Clone } from '../../src/git/clone.js';
import { commitFiles, git, scratch } from '../support/git.js';

const FILES = {
  'api.ts': 'export function load(): any {\n  return { name: 1 };\n}\n',
  'page.ts': [
    "import { load } from './api';",
    "import { guest } from './user';",
    '',
    'export function first() {\n  return guest;\n}\n',
    'export function second() {\n  return guest;\n}\n',
    'export function other(a: number) {\n  if (a) return 1;\n  return 2;\n}\n',
    'export const loaded: any = load();\n',
  ].join('\n'),
  'far.ts': 'export const far = globalThis.name as any;\n',
};
const IMPORT = "import type { User } from './types';\n";
/** Each is a commit, on top of those before it: a name, what its trailer says, and its replacements by file. */
const CHANGES = [
  ['other', { kind: 'body', function: 'other' }, { 'page.ts': ['if (a) return 1;', 'if (a) {\n    return 1;\n  }'] }],
  ['first', {}, { 'page.ts': ["'./user';\n", `'./user';\n${IMPORT}`, 'first()', 'first(): User'] }],
  ['second', {}, { 'page.ts': ['second()', 'second(): User'] }],
  ['far', {}, { 'far.ts': [' as any', ''] }],
  ['load', { changesExports: true }, { 'api.ts': ['(): any', '()'], 'page.ts': ['loaded: any', 'loaded'] }],
];

/** A draft of these changes in git alone, with no ESLint and no forge. */
async function createDraft(names) {
  const dir = scratch();
  git(dir, 'init', '--quiet');
  const clone = await Clone.open(dir, await readCheckout(dir));
  const style = { convention: findConvention(undefined, undefined, []) };
  const context = { clone, base: 'main', baseCommit: commitFiles(dir, FILES), style };
  const texts = { ...FILES };
  const idOf = (name) => String(CHANGES.findIndex(([other]) => other === name)).repeat(12);
  const groups = CHANGES.filter(([name]) => names.includes(name)).map(([name, facts, replacements]) => {
    for (const [file, pairs] of Object.entries(replacements))
      for (let at = 0; at < pairs.length; at += 2) texts[file] = texts[file].replace(pairs[at], pairs[at + 1]);
    const files = Object.keys(replacements);
    const record = { ids: [idOf(name)], file: files[0], files, line: 1, ruleId: name, function: name, kind: 'types' };
    return {
      fixes: [{ ...record, by: 'recipe', tool: 'recipe', evidence: 'identical', ...facts }],
      contents: new Map(files.map((file) => [file, texts[file]])),
    };
  });
  const start = { onto: context.baseCommit, round: 1, plan: { kind: 'start' } };
  let { head: tip } = await commitFixes(context, { active: [] }, start, groups, []);

  const edit = (commit, change) => {
    git(dir, 'checkout', '--quiet', '--force', commit);
    return commitFiles(dir, { 'page.ts': change(`${git(dir, 'show', 'HEAD:page.ts')}\n`) });
  };
  return {
    editOnDraft: (change) => (tip = edit(tip, change)),
    editOnBase: (change) => (context.baseCommit = edit(context.baseCommit, change)),
    async untick(name) {
      const commits = (await clone.commitsIn(tip, [context.baseCommit])).map(readTrailers);
      const declines = { declined: new Set([idOf(name)]), rules: { now: new Set() } };
      const holdsPersonsWork = commits.some(({ isOurs }) => !isOurs);
      const draft = { tip, commits, active: activeFixes(commits), declines, holdsPersonsWork };
      const { plan, lost, commit } = await prepareDraft(context, draft, 600);
      const changed = await clone.changedFiles(context.baseCommit, commit);
      const page = await clone.read(commit, 'page.ts');
      return { plan: plan.why ?? plan.kind, lost: lost.map(({ ruleId }) => ruleId), changed, page };
    },
  };
}

test("a change takes its file's other fixes to be remade, and leaves other files and a person's edit", async () => {
  const draft = await createDraft(['other', 'first', 'second', 'far']);
  const mine = (text) => `// Mine.\n${text.replace('return guest;', 'return { ...guest };')}`;
  draft.editOnDraft(mine);
  expect(await draft.untick('first')).toEqual({
    plan: 'append',
    lost: ['other', 'second'],
    changed: ['far.ts', 'page.ts'],
    page: mine(FILES['page.ts']),
  });
});

test('a change across files goes as a whole, with the earlier changes of its night that can see its types', async () => {
  const draft = await createDraft(['far', 'load']);
  expect(await draft.untick('load')).toMatchObject({ plan: 'append', lost: ['far'], changed: [] });
});

test.for([
  ['changed a line that it wrote', (text) => text.replace('first(): User', 'first(): User | null')],
  ['used the import that it added', (text) => `${text}\nexport type Users = User[];\n`],
])('a change is not reverted once a person has %s', async ([, change]) => {
  const draft = await createDraft(['first']);
  draft.editOnDraft(change);
  expect((await draft.untick('first')).plan).toBe('inseparable');
});

test('a change that the base has made too is not undone there', async () => {
  const draft = await createDraft(['load']);
  draft.editOnBase((text) => text.replace('loaded: any', 'loaded'));
  expect(await draft.untick('load')).toMatchObject({ plan: 'rebuild', changed: [] });
});
