import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commitFixes } from '../../src/draft/commit/commits.js';
import { findConvention } from '../../src/draft/commit/convention.js';
import { readOwnership } from '../../src/draft/records/own-commits.js';
import { readCheckout } from '../../src/git/checkout.js';
import { Clone } from '../../src/git/clone.js';
import { shortHash } from '../../src/system/hash.js';
import { commitFiles, git, scratch, writeFiles } from '../support/git.js';

const code = (first, second) =>
  `function one() {\n  ${first} n = 1;\n  return n;\n}\n\nfunction two() {\n  ${second} n = 1;\n  return n;\n}\n`;
const FIX = { ids: ['a'.repeat(12)], file: 'a.js', line: 2, ruleId: 'prefer-const', function: 'one' };
const RECORD = { ...FIX, by: 'eslint', tool: 'autofix', evidence: 'identical', kind: 'body', files: ['a.js'] };

/** A base, and a commit of ours for each text. */
async function createDraft(attributes, ...texts) {
  const dir = scratch();
  git(dir, 'init', '--quiet');
  const clone = await Clone.open(dir, await readCheckout(dir));
  const base = commitFiles(dir, { '.gitattributes': attributes, 'a.js': code('let', 'let') });
  const groups = texts.map((text) => ({ fixes: [RECORD], contents: new Map([['a.js', text]]) }));
  const start = { onto: base, round: 1, plan: { kind: 'start' } };
  const { head } = await commitFixes(
    { style: { convention: findConvention(undefined, undefined, []) }, clone, baseCommit: base },
    { active: [] },
    start,
    groups,
    [],
  );
  const at = (commit) => git(dir, 'checkout', '--quiet', '--force', commit);
  return {
    dir,
    clone,
    base,
    head,
    at,
    amend(commit, text, ...flags) {
      at(commit);
      writeFiles(dir, { 'a.js': text });
      git(dir, 'commit', '--all', '--amend', '--no-edit', ...flags);
    },
    owned: async (onto = base) =>
      (await readOwnership(clone, git(dir, 'rev-parse', 'HEAD'), [onto])).map(({ isOurs }) => isOurs),
  };
}

test.for(['', '*.js -diff', '*.js binary', '*.js diff=blank'])(
  "with the attributes %j, any amend makes a commit a person's",
  async (attributes) => {
    const fixed = code('const', 'let');
    const { dir, head, amend, owned } = await createDraft(attributes, fixed);
    git(dir, 'config', 'diff.blank.textconv', 'true');
    git(dir, 'config', 'diff.blank.binary', 'true');
    amend(head, fixed, '--date=2001-01-01T00:00:00');
    expect(await owned()).toEqual([true]);

    const edits = [`${fixed}// Mine.\n`, `${fixed}\n`, fixed.replace(';\n', ';\r\n'), code('let', 'const')];
    for (const text of edits) {
      amend(head, text);
      expect(await owned(), text).toEqual([false]);
    }
    amend(head, fixed);
    fs.chmodSync(path.join(dir, 'a.js'), 0o755);
    git(dir, 'commit', '--all', '--amend', '--no-edit');
    expect(await owned()).toEqual([false]);
  },
);

test('a rebase over changes to the same file leaves commits ours, unless it takes one of those changes back', async () => {
  const { dir, base, head, at, amend, owned } = await createDraft(
    '*.js -diff',
    code('const', 'let'),
    code('const', 'const'),
  );
  at(base);
  const moved = commitFiles(dir, { 'a.js': `// New.\n${code('let', 'let')}` });
  git(dir, 'rebase', '--quiet', moved, head);
  // Someone else's clone has never seen the commits as they were.
  git(dir, 'update-ref', '-d', 'refs/nightmend/scratch');
  git(dir, 'update-ref', '-d', 'ORIG_HEAD');
  git(dir, 'reflog', 'expire', '--expire=all', '--all');
  git(dir, 'prune');
  expect(await owned(moved)).toEqual([true, true]);

  amend('HEAD', code('const', 'const'));
  expect(await owned(moved)).toEqual([true, false]);
});

test.for(['', '*.js -diff'])(
  'a seal of version 1 holds, with the attributes %j, until an amend',
  async (attributes) => {
    const { dir, base, at, amend, owned } = await createDraft(attributes, code('const', 'let'));
    at(base);
    commitFiles(dir, { 'a.js': code('const', 'let') });
    const message = `Fix\n\nNightmend-Version: 1\nNightmend-Fix: ${JSON.stringify(RECORD)}`;
    const diff = git(dir, 'diff', '--unified=0', base).split('\n');
    const seal = shortHash([message, attributes ? diff : diff.filter((line) => !/^(@@|index) /.test(line))], 16);
    git(dir, 'commit', '--amend', '--message', `${message}\nNightmend-Patch: ${seal}`);
    const head = git(dir, 'rev-parse', 'HEAD');
    expect(await owned()).toEqual([true]);

    amend(head, code('let', 'const'));
    expect(await owned()).toEqual([false]);
  },
);
