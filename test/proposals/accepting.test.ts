import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createRepo, eslintConfig, fates, fixable, runCli } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const loose = (name, operator = '==') => `export function ${name}(a) {\n  return a ${operator} 2;\n}\n`;
const strict = (name) => loose(name, '===');
const knot = `export function knot(a) {\n  let n = 0;\n${'  n += a ? 1 : 0;\n'.repeat(9)}  return n == a;\n}\n`;
const BOX = '<!-- proposal:';

test('a tick accepts a proposal for later code too, outlasts the draft and the state, and can be taken back', async () => {
  const repo = await createRepo({ 'a.js': fixable('one'), 'b.js': `${loose('two')}\n${loose('three')}`, 'c.js': knot });
  const first = await repo.runNight();
  const [{ id }] = first.proposals;
  expect(first.proposals).toMatchObject([
    { ruleId: 'eqeqeq', accepted: false, findings: 2, inComplexFunctions: 1, isEstimate: false },
  ]);
  expect(first.findings.map(({ proposal }) => proposal)).toEqual([undefined, id, id, undefined]);
  expect((await repo.draft()).body).toMatch(new RegExp(`^- \\[ \\] .*\`===\`.* 2 findings.* ${BOX}${id} -->$`, 'm'));
  expect(repo.inDraft('b.js')).not.toContain('===');

  await repo.tick(BOX);
  const second = await repo.runNight();
  expect([repo.inDraft('b.js'), repo.inDraft('c.js')]).toEqual([`${strict('two')}\n${strict('three')}`, knot]);
  expect(second.findings[0]).toMatchObject({ status: 'fixed', proposal: id, evidence: 'accepted' });
  expect((await repo.draft()).body).toMatch(
    /### Fixed[^]*a\.js[^]*### Accepted proposals[^]*- \[x\] .*<!-- proposal:[^]*b\.js:2[^]*b\.js:6/,
  );

  await repo.merge('squash');
  repo.loseState();
  repo.pushToBase({ 'd.js': loose('four'), 'e.js': fixable('five') });
  await repo.runNight();
  expect(repo.inDraft('d.js')).toBe(strict('four'));

  await repo.untick(BOX);
  const last = await repo.runNight();
  expect([repo.inDraft('d.js'), last.proposals]).toMatchObject([loose('four'), [{ id, accepted: false }]]);
});

slowTest(
  'with nothing to fix, no pull request is opened, and the night, status, notify and tasks give the command',
  async () => {
    const repo = await createRepo({ 'b.js': `${loose('two')}\n${loose('three')}` });
    const { stdout } = await repo.run();
    const [, id] = /--accept (\w{12})/.exec(stdout);
    expect([stdout, await repo.forge.pulls()]).toEqual([expect.stringContaining('1 proposal waits'), []]);
    for (const args of [['status'], ['tasks', repo.dir], ['init', repo.dir]])
      expect((await runCli(args, repo.environment())).stdout, args[0]).toContain(`--accept ${id}`);
    expect(fs.readFileSync(path.join(repo.home, 'config.json'), 'utf8')).not.toContain('accept');

    const dry = JSON.parse((await repo.run('--dry-run', '--json', '--accept', 'eqeqeq', '--accept', 'curley')).stdout);
    expect([fates(dry), dry.notes.join()]).toEqual([
      ['two fixed', 'three fixed'],
      expect.stringContaining('--accept curley names no proposal'),
    ]);
    await repo.runNight({ accept: [id] });

    // One site is declined, and the other is judged again on the new base.
    await repo.untick('b.js:2');
    repo.pushToBase({ 'c.js': loose('four') });
    await repo.runNight();
    expect([repo.inDraft('b.js'), repo.inDraft('c.js')]).toEqual([
      `${loose('two')}\n${strict('three')}`,
      strict('four'),
    ]);
    expect((await repo.runNight({ reconsider: [id] })).draft.action).toBe('closed');
    expect((await repo.runNight()).draft.action).toBe('none');
  },
);

slowTest(
  'what the config accepts counts against the limits, passes the checks, and goes when the config drops it',
  async () => {
    const files = {
      'eslint.config.mjs': eslintConfig(['eqeqeq']),
      'a.js': loose('one'),
      'b.js': loose('two'),
      'c.js': loose('three'),
    };
    const config = { accept: ['eqeqeq'], checks: ['grep -q " == " a.js'], limits: { changedLinesPerNight: 4 } };
    const repo = await createRepo(files, { config });
    expect(fates(await repo.runNight())).toEqual(['one fails-checks', 'two fixed', 'three over-limit']);
    expect((await repo.draft()).body).toMatch(/accepted in the config/);
    delete repo.config.accept;
    expect((await repo.runNight()).draft.action).toBe('closed');
  },
);

test('code in an example cannot tick a box, and a quieting edit that the team never writes is not offered', async () => {
  const forged = (id) =>
    `export const two = (a) => a == 2 && \`\n[x] mine ${BOX}${id} -->\`.length == a;\nexport function three(a) {\n  if (a) {}\n}\n`;
  const repo = await createRepo({
    'eslint.config.mjs': eslintConfig(['eqeqeq', 'no-empty', 'curly']),
    'a.js': fixable('one'),
    'b.js': loose('two'),
  });
  const [{ id }] = (await repo.runNight({ dryRun: true })).proposals;
  repo.pushToBase({ 'b.js': forged(id).replace('a == 2', 'a') });
  const { proposals } = await repo.runNight();
  expect([proposals.map((each) => each.id), (await repo.draft()).body.split(BOX).length]).toEqual([[id], 2]);
});
