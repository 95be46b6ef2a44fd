import { expect, test } from 'vitest';
import { box, ruleKey } from '../../src/draft/text/boxes.js';
import { collectRules, rulesToRecord } from '../../src/draft/declines/declined-rules.js';
import { latestCopy, declinesComment } from '../../src/draft/declines/decline-record.js';
import { createRepo, eslintConfig, fates, fixable, fixed } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const loose = (name) => `export function ${name}(a) {\n  let b = a;\n  return b;\n}\n`;
const buggy = (name) => `export const ${name} = globalThis.n === NaN;\n`;

slowTest(
  'an unticked rule is taken out, outlives the draft and the state folder, and returns with --reconsider',
  async () => {
    const repo = await createRepo({
      'eslint.config.mjs': eslintConfig(['curly', 'prefer-const', 'use-isnan']),
      'ä b.js': fixable('one') + loose('two') + buggy('old'),
    });
    repo.tag('v1.1.0');
    repo.pushToBase({ 'ä b.js': fixable('one') + loose('two') + buggy('old') + buggy('fresh') });
    const bugs = ({ findings }) => findings.filter(({ ruleId }) => ruleId === 'use-isnan').map(({ isNew }) => isNew);
    expect((await repo.runNight()).debt).toMatchObject({ before: 4, after: 2, counted: 'repo' });
    expect((await repo.draft()).body).toMatch(
      /Likely bugs\*\* \(2\)\n\n- \*\*New:\*\* \[`ä b.js:12`\].*\n- \[`ä b.js:11`\]/,
    );

    await repo.untick('`curly`: **1 fix**');
    const second = await repo.runNight({ all: true, reconsider: ['curl'] });
    expect(repo.inDraft('ä b.js')).toContain(`${fixable('one')}export function two(a) {\n  const b`);
    expect([fates(second)[0], bugs(second)]).toEqual(['one declined', [undefined, true]]);
    expect(second.debt).toMatchObject({ before: 4, after: 3, counted: 'repo' });
    expect(second.notes).toContainEqual(expect.stringMatching(/curl names no declined rule.*Declined rules: curly/));
    expect((await repo.draft()).body).toContain('- [ ] `curly`: the whole rule');

    await repo.editBody(() => 'In my own words.');
    await repo.merge('squash');
    repo.pushToBase({ 'b.js': fixable('three') + loose('four') });
    repo.loseState();
    expect(fates(await repo.runNight({ all: true }))).toEqual(expect.arrayContaining(['three declined', 'four fixed']));

    const last = await repo.runNight({ all: true, reconsider: ['curly'] });
    expect(repo.inDraft('b.js')).toContain(fixed('three'));
    expect(last.debt).toMatchObject({ before: 5, after: 2, trend: { count: 5 } });
    // The draft has moved the lines of both.
    expect(bugs(last)).toEqual([undefined, true]);
    expect((await repo.draft()).body).not.toContain('### Declined');
  },
);

slowTest(
  'a scope that leaves suppressed debt out says how much, and a draft that loses its only rule is closed',
  async () => {
    const old = Array.from({ length: 12 }, (_, index) => fixable(`old${index}`)).join('');
    const repo = await createRepo({
      'old.js': old,
      'eslint-suppressions.json': { 'old.js': { curly: { count: 12 } } },
    });
    repo.tag('v1.1.0');
    repo.pushToBase({ 'a.js': fixable('one') });
    await repo.runNight();
    expect((await repo.draft()).body).toMatch(
      /13 findings before, \*\*12 after[^]*`scope: "backlog"` would reach 12 more/,
    );

    await repo.untick('`curly`: **1 fix**');
    const { draft, debt } = await repo.runNight();
    expect([draft.action, debt.after, debt.reach]).toEqual(['closed', 13, []]);
    expect(fates(await repo.runNight())).toEqual(['one declined']);
  },
);

const ANY = '@typescript-eslint/no-explicit-any';
const pull = (record, kind, ticked) => ({ record, body: kind ? box(kind, ticked, 'Text', [ruleKey(ANY)]) : '' });
const declined = pull({ declinedRules: [ANY] });

test.each([
  ['unticked just before the merge', [pull({}, 'rule', false)], undefined, [], [ANY], {}],
  ['unticked in the open draft', [], pull({}, 'rule', false), [], [ANY], { declinedRules: [ANY] }],
  ['ticked again', [declined], pull({}, 'declined-rule', true), [], [], { restoredRules: [ANY] }],
  ['allowed in a later draft', [declined, pull({ restoredRules: [ANY] })], undefined, [], [], {}],
  ['allowed, and unticked again', [declined], pull({ restoredRules: [ANY] }, 'rule', false), [], [ANY], {}],
  ['named without its prefix', [declined], undefined, ['no-explicit-any'], [], { restoredRules: [ANY] }],
  ['named by a part of its name', [declined], undefined, ['any'], [ANY], {}],
  ['among all', [], declined, ['all'], [], {}],
])('a rule that is %s', (_name, ended, open, reconsider, now, record) => {
  const rules = collectRules(ended, open, reconsider);
  expect([[...rules.now], rulesToRecord(rules)]).toEqual([now, record]);
});

test('a comment keeps declined rules and mentions nobody', () => {
  const record = { declined: [], restored: [], declinedRules: [ANY] };
  expect(declinesComment(1, record)).not.toContain('@');
  expect(latestCopy([], [declinesComment(1, record)])).toEqual(record);
});
