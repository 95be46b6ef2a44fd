import { expect } from 'vitest';
import { createRepo, fates, fixable, fixed } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

slowTest('declining a change outside functions takes only the fixes that may rest on it', async () => {
  const user = 'export function user() {\n  if (limit) return 1;\n  return 2;\n}\n';
  const code = `let limit = 1;\n\n${user}\n${fixable('other')}`;
  const repo = await createRepo(
    { 'a.js': `let limit = 1;\n\nexport default limit;\n` },
    { config: { moduleLevel: true } },
  );
  await repo.runNight();
  repo.pushToBase({ 'a.js': `let limit = 1;\n\nexport default limit;\n${code.slice(15)}` });
  await repo.runNight();
  repo.pushToDraft({ 'a.js': `// Mine.\n${repo.inDraft('a.js')}` });
  const before = repo.inDraft('a.js');

  await repo.untick('outside functions');
  const night = await repo.runNight();
  expect([night.draft.action, fates(night)]).toEqual(['appended', ['null declined']]);
  expect(repo.inDraft('a.js')).toBe(before.replace('const limit', 'let limit'));
  expect(before).toContain(fixed('other'));
});
