import { expect, test } from 'vitest';
import { commitFiles, git } from '../support/git.js';
import { createCheckout, fates, fixable } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const numbered = (length, text) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`old/${String(index).padStart(2, '0')}.js`, text]));

function withBacklog(files, config) {
  const repo = createCheckout(files, { scope: 'backlog', sandbox: 'off', ...config });
  git(repo.dir, 'tag', 'v2.0.0');
  return repo;
}

slowTest('the changed files come first, then the suppressed, then the rest, and only while there is room', async () => {
  const repo = withBacklog(
    {
      ...numbered(30, 'var unfixable = 1;\nexport { unfixable };\n'),
      'past.js': fixable('past'),
      'suppressed.js': fixable('suppressed'),
      'eslint-suppressions.json': { 'suppressed.js': { curly: { count: 1 } } },
    },
    { limits: { changedLinesPerNight: 8 } },
  );
  commitFiles(repo.dir, { 'today.js': fixable('today') });
  const fixedBy = (night) => fates(night).filter((fate) => fate.endsWith('fixed'));

  const short = await repo.runNight();
  expect([fixedBy(short), short.scan.files, short.scan.scope]).toEqual([
    ['today fixed', 'suppressed fixed'],
    26,
    'changed since v2.0.0 or from the backlog',
  ]);
  repo.config.limits.changedLinesPerNight = 12;
  expect(fixedBy(await repo.runNight())).toEqual(['today fixed', 'suppressed fixed', 'past fixed']);
});

test('fixes that fill the night and then fail the checks do not stop the next night', async () => {
  const repo = withBacklog(
    { 'a.js': fixable('one'), 'b.js': fixable('two') },
    { limits: { changedLinesPerNight: 4 }, checks: ['grep --quiet "if (a) return" a.js'] },
  );
  expect(fates(await repo.runNight())).toEqual(['one fails-checks', 'two over-limit']);
  expect(fates(await repo.runNight())).toEqual(['two fixed', 'one over-limit']);
});
