import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { readTasks } from '../../src/night/last-runs.js';
import { repoKey } from '../../src/git/repo-key.js';
import { describeTasks } from '../../src/report/task-text.js';
import { toTasks } from '../../src/report/tasks.js';
import { REASONS } from '../../src/result/reasons.js';
import { scratch, writeFiles } from '../support/git.js';
import { connectEditor } from '../support/mcp.js';
import { complex, createCheckout, eslintConfig, fixable, runCli } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

slowTest('a dry run ends with the debt by rule, and the command and an editor list what it left', async () => {
  const repo = createCheckout(
    {
      'eslint.config.mjs': eslintConfig(['curly', 'use-isnan']),
      'a.js': fixable('one') + complex,
      'z.js': 'export const isBad = (n) => n === NaN;\n',
    },
    { sandbox: 'off' },
  );
  const { stdout: table } = await repo.run('--dry-run', '--no-model');
  expect(table).toMatch(
    /^Rule +Debt +Can fix +By proposals +Left\ncurly +10 +1 +0 +9\nuse-isnan +1 +0 +1 +0\n[^]*can fix 1 \(9%\)/m,
  );

  const [{ stdout }, { call }] = await Promise.all([
    runCli(['tasks', repo.dir, '--json'], repo.environment()),
    connectEditor(repo),
  ]);
  const { tasks } = JSON.parse(stdout);
  expect(tasks.slice(0, 2)).toMatchObject([
    { file: 'z.js', line: 1, ruleId: 'use-isnan', isLikelyBug: true, message: expect.stringContaining('NaN') },
    { file: 'a.js', ruleId: 'curly', reason: 'too-complex', tried: expect.stringMatching(/^Nothing/) },
  ]);
  const listed = await call('list_tasks', {});
  expect(listed.tasks).toEqual(tasks);
  expect(listed.text).toMatch(/From the dry run[^]*## Likely bugs[^]*`z.js:1:\d+`[^]*with a complexity of 10/);
  expect((await call('list_tasks', { offset: 1 })).tasks).toEqual(tasks.slice(1));
});

const flagged = (file, more = {}) => ({
  status: 'flagged',
  id: file,
  file,
  line: 1,
  ruleId: 'curly',
  message: 'Expected {.',
  reason: 'needs-decision',
  ...more,
});

describe('which run the list comes from', () => {
  /** With only the fields that the first release wrote. */
  const report = (files, more = {}) => ({
    version: 1,
    repo: '/shop',
    dryRun: false,
    scan: { base: 'main', commit: 'abc', scope: 'in the repo', files: 3, skipped: [] },
    findings: files.map((file) => flagged(file)),
    draft: { action: 'none', branch: 'nightmend/main' },
    ...more,
  });
  const sweptNothing = report([], { scan: { ...report([]).scan, files: 0 } });
  function read(runs, dir = '/shop') {
    const [reports, checkout] = [scratch(), { root: '/shop', dir }];
    for (const [day, run] of runs.entries()) {
      const folder = path.join(reports, repoKey(checkout), `2026-01-0${day + 1}T02-00-00-000Z`);
      fs.mkdirSync(folder, { recursive: true });
      if (run !== null) writeFiles(folder, { 'report.json': run });
    }
    return readTasks({ reports }, checkout);
  }
  const [api, web] = ['api', 'web'].map((name) => report([`${name}/new.js`], { repo: `/shop/${name}` }));
  const whole = report(['api/old.js', 'top.js', 'web/old.js']);

  test.for([
    ['no night yet', [], [], /^There is no report of a night on \/shop yet. Run `nightmend run /],
    ['the last one', [report(['a.js']), report(['b.js'])], ['b.js'], /From the night of 2026-01-02 02:00 UTC/],
    ['a night that left nothing', [report(['a.js']), report([])], [], /left 0 ESLint findings/],
    ['a dry run', [report(['a.js']), report(['b.js'], { dryRun: true })], ['b.js'], /From the dry run/],
    ['a night with no files', [report(['a.js']), sweptNothing], ['a.js'], /no file to lint, so .* an earlier run/],
    ['only such a night', [sweptNothing], [], /^The last run had no file to lint. Run .*--all/],
    ['a night that failed', [report(['a.js']), null], ['a.js'], /failed or is still at work/],
    ['folders swept apart', [whole, api], ['api/new.js', 'top.js', 'web/old.js'], /01-02[^]*01-01/],
    ['one folder', [whole, web], ['api/old.js'], /01-01/, '/shop/api'],
    ['an older damaged report', ['{', api], ['api/new.js'], /is damaged. Its findings are left out/],
  ])('%s', ([, runs, files, text, dir]) => {
    const list = read(runs, dir);
    expect([list.tasks.map(({ file }) => file), describeTasks(list)]).toEqual([files, expect.stringMatching(text)]);
  });

  test.for([
    ['', /report.json is damaged/],
    ['{"version": 1, "find', /report.json is damaged/],
    [report([], { findings: [{ status: 'flagged' }] }), /report.json is damaged/],
    [{ version: 2 }, /A newer nightmend/],
  ])('a last report of %j is an error, and no older one stands in', ([text, message]) => {
    expect(() => read([whole, text])).toThrow(message);
  });
});

test('every finding is listed once, bugs and then new ones first, each group together, and its text stays text', () => {
  const text = fc.string({ unit: fc.constantFrom('`', '\n', '# ', '<b>', '[a](b)', '*', '\x1b', 'x'), maxLength: 6 });
  const finding = fc.record({
    file: text,
    message: text,
    detail: text,
    function: text,
    ruleId: fc.constantFrom('curly', 'use-isnan', 'ts/no-floating-promises', '<i>'),
    reason: fc.constantFrom(...Object.keys(REASONS), 'constructor'),
    isNew: fc.boolean(),
  });
  const run = { time: '2026-01-01T02:00', base: '<b>', commit: 'abc', scope: 'changed since *v1*', files: 1 };
  const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
  const markdown = new MarkdownIt({ html: true });
  fc.assert(
    fc.property(fc.array(finding), (findings) => {
      const tasks = toTasks(findings.map((facts, line) => flagged('', { ...facts, line })));
      expect(ascending(tasks.map(({ line }) => line))).toEqual([...findings.keys()]);
      for (const order of [tasks.map((task) => 2 * !task.isLikelyBug + !task.isNew), tasks.map(({ group }) => group)])
        expect(order).toEqual(ascending(order));
      const html = markdown.render(describeTasks({ runs: [run], notes: [], tasks, causes: [], proposals: [] }));
      expect(html.replace(/<\/?(h[123]|p|ul|li|code)>/g, '')).not.toContain('<');
      expect([html.match(/<h1>/g).length, html.includes('\x1b')]).toEqual([1, false]);
    }),
    { seed: 1 },
  );
});
