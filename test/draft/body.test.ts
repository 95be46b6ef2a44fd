import fs from 'node:fs';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { composeBody, MAX_BODY_LENGTH } from '../../src/draft/text/body.js';
import { listedFixes, readAllBoxes } from '../../src/draft/text/boxes.js';
import { describe } from '../../src/draft/text/description.js';
import { readMarker } from '../../src/draft/records/marker.js';
import { planDraft } from '../../src/draft/policy.js';
import { inertName, readTrailers } from '../../src/draft/records/trailers.js';
import { inertJson } from '../../src/report/text.js';
import { createRepo, fixable } from '../support/repo.js';
import { slowTest } from '../support/slow.js';

const NO_BOXES = { unticked: [], reticked: [] };
const MARKER = {
  round: 1,
  since: 'all',
  proposed: ['0123456789ab'],
  declined: [],
  restored: [],
  owed: [],
  title: 'Title',
  byTitle: false,
};
const nasty = fc
  .array(
    fc.constantFrom(
      '@team',
      'fixes #1',
      'GH-1',
      '`',
      '```',
      '<img src=x>',
      '-->',
      '\n',
      '\r',
      ' ',
      '](',
      '|',
      '\\',
      '[skip ci]',
      '- [ ] a <!-- fix:ffffffffffff -->',
    ),
    { minLength: 1, maxLength: 6 },
  )
  .map((parts) => parts.join(''));

function bodyWith(text, old = '') {
  const fix = {
    ids: ['0123456789ab'],
    file: text,
    line: 1,
    ruleId: text,
    function: text,
    by: 'model',
    tool: 'autofix',
    evidence: 'compared',
    kind: 'types',
    files: [text, `${text}.ts`],
  };
  const flagged = ['changes-behaviour', 'too-complex', 'module-level'].map((reason) => ({
    id: 'ba9876543210',
    file: text,
    lineAfter: 1,
    ruleId: text,
    function: text,
    message: text,
    detail: text,
    reason,
    isNew: true,
  }));
  const checks = [{ command: text, outcome: 'passed' }];
  const contents = {
    fixes: [fix, { ...fix, typeLabel: 'claimed' }],
    flagged,
    checks,
    scanned: text,
    keptBranch: text,
    tag: text,
    declinedRules: [text],
    debt: { before: 2, after: 1, counted: 'repo', folder: text, reach: [] },
    linkToFix: () => 'https://example.invalid/a',
    linkToFinding: () => undefined,
  };
  return composeBody(old, { ...MARKER, title: text }, (room) => describe(contents, NO_BOXES, room));
}

test('text from a repo, a linter or a model stays text in the body', () => {
  fc.assert(
    fc.property(nasty, (text) => {
      const body = bodyWith(text);
      const live = new MarkdownIt({ html: true })
        .render(body)
        .replace(/<code>[^]*?<\/code>|<!-- nightmend(-judged)?:v\d+ [^>@#]* -->/g, '');
      expect(live).not.toMatch(/@team|#1|GH-1|<img|ffffffffffff/);
      expect([readAllBoxes(body), readMarker(body).title]).toEqual([NO_BOXES, text]);
      expect(bodyWith(text, body.replaceAll('\n', '\r\n'))).toBe(body);
    }),
    { seed: 9, numRuns: 200 },
  );
});

test('and in a commit message', () => {
  fc.assert(
    fc.property(nasty, (text) => {
      expect(inertName(text) + inertJson({ text })).not.toMatch(/[@#\n]|GH-1|skip ci/);
      expect(JSON.parse(inertJson({ text }))).toEqual({ text });
    }),
    { seed: 9, numRuns: 200 },
  );
});

const fixAt = (line, more) => ({
  ...{ ids: [String(line).padStart(12, '0')], file: 'a.ts', files: ['a.ts'], line, ruleId: 'no-explicit-any' },
  ...{ function: 'f', by: 'recipe', evidence: 'identical', kind: 'types', ...more },
});
const link = () => `https://example.invalid/acme/shop/blob/${'a'.repeat(40)}/src/components/a.ts#L1`;
const textOf = (contents, room = 55_000) =>
  describe(
    { fixes: [], flagged: [], checks: [], scanned: '', linkToFix: link, linkToFinding: link, ...contents },
    NO_BOXES,
    room,
  );
const unfolded = (text) => text.replace(/<details>[^]*?<\/details>/g, '');

test('fixes that deserve a look are named first and open, and the others are folded', () => {
  const text = textOf({
    checks: [{ command: 'npm test', outcome: 'passed' }],
    fixes: [
      fixAt(1, { typeLabel: 'inferred', ids: ['aaaaaaaaaaaa', 'bbbbbbbbbbbb'], files: ['a.ts', 'b.ts'] }),
      fixAt(2, { typeLabel: 'claimed' }),
      fixAt(3, { kind: 'body', evidence: 'checked', ruleId: 'curly' }),
      fixAt(4, { kind: 'body', evidence: 'compared', by: 'model', tool: 'replace_function' }),
      fixAt(5, { kind: 'body', evidence: 'compared' }),
    ],
  });
  expect(text.split('\n').slice(0, 4)).toEqual([
    '**5 fixes in 2 files**, clearing 6 findings. 2 fixes leave the running code the same.',
    '',
    '- **Tested:** `npm test` passes.',
    '- **Worth a look:** 1 rewrite by the model, 1 fix without evidence of its own, 1 claimed type.',
  ]);
  expect(unfolded(text).match(/`a.ts:\d`|\[x\] `.*\*\*/g)).toEqual([
    ...['[x] `no-explicit-any`: **4 fixes**', '[x] `curly`: **1 fix**'],
    ...['`a.ts:4`', '`a.ts:3`', '`a.ts:2`'],
  ]);
  expect(text).toContain('identical; changes types, inferred; clears 2 findings; edits `a.ts`, `b.ts`');
  expect(listedFixes(text)).toHaveLength(5);
});

test('among 5,000 findings no kind of likely bug is hidden, the open text is short, and 600 fixes keep their boxes', () => {
  const finding = (line, ruleId, more) => ({
    ...{ id: 'ba9876543210', file: 'a.ts', line, lineAfter: line, ruleId, message: `Message ${line}.` },
    ...{ reason: 'needs-decision', ...more },
  });
  const flagged = Array.from({ length: 5000 }, (_, line) =>
    finding(line, line % 2 ? 'no-undef' : `style-${line % 120}`),
  );
  flagged.push(finding(9001, 'ts/no-floating-promises'), finding(9002, 'hooks/rules-of-hooks', { isNew: true }));
  flagged.push(finding(9003, 'style-0', { isNew: true }));
  const text = textOf({ fixes: Array.from({ length: 600 }, (_, line) => fixAt(line)), flagged, tag: 'v1' });

  expect(unfolded(text)).toMatch(
    /Likely bugs\*\* \(2,502\)\n\n.*Message 9002[^]*Message 9001[^]*New since `v1`.*\n\n.*Message 9003[^]*`no-undef`: \*\*2,487/,
  );
  expect(unfolded(text).split('\n').filter(Boolean).length).toBeLessThan(45);
  expect(listedFixes(text)).toHaveLength(600);
});

test('a message that repeats stands once, and a bug in a test comes after one in the product', () => {
  const flagged = [
    ['a.spec.ts', 4],
    ['a.spec.ts', 9],
    ['main.ts', 7],
  ].map(([file, line]) => ({
    ...{ file, line, lineAfter: line, ruleId: 'no-floating-promises', message: 'Await it.', reason: 'needs-decision' },
  }));
  expect(textOf({ flagged, linkToFinding: ({ line }) => `L${line}` })).toContain(
    '- `no-floating-promises`: `Await it.`\n  - [`main.ts:7`](L7)\n  - [`a.spec.ts:4`](L4), [9](L9)\n',
  );
});

slowTest('with 5,000 flagged findings the body fits, and the full report is kept', async () => {
  const name = '@team fixes #1 `<b>.js';
  const repo = await createRepo({
    [name]: fixable('one') + Array.from({ length: 5000 }, (_, index) => `var v${index} = 1;\n`).join(''),
  });
  const night = await repo.runNight();
  const { body } = await repo.draft();

  expect(body.length).toBeLessThan(MAX_BODY_LENGTH);
  expect(body).toContain('4,975 more');
  expect(body).toContain('/%40team%20fixes%20%231%20%60%3Cb%3E.js#L3)');
  const report = fs.readFileSync(`${night.reportFolder}/report.md`, 'utf8');
  expect(new Set(report.match(/^- \[.*`no-var`: `/gm)).size).toBe(5000);
  expect(repo.draftCommits('%B').join()).not.toMatch(/@|#/);
});

test("with thousands of fixes and a person's essay, the body still fits and keeps the essay", () => {
  const fixes = Array.from({ length: 3500 }, (_, line) => ({
    ids: [String(line).padStart(12, '0')],
    file: 'ü'.repeat(80),
    line,
    ruleId: `rule${line % 9}`,
    function: 'f',
    kind: 'body',
    files: ['ü'.repeat(80)],
    by: 'eslint',
    evidence: 'identical',
  }));
  const contents = {
    fixes,
    flagged: [],
    checks: [],
    scanned: '',
    linkToFix: () => `https://example.invalid/${'a'.repeat(200)}`,
  };
  const essay = 'Words. '.repeat(3000).trim();
  const body = composeBody(essay, { ...MARKER, proposed: fixes.flatMap(({ ids }) => ids) }, (room) =>
    describe(contents, NO_BOXES, room),
  );
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(MAX_BODY_LENGTH);
  expect([body.includes(essay), body.includes('3,500 fixes'), readMarker(body).proposed.length]).toEqual([
    true,
    true,
    3500,
  ]);
});

test("no plan replaces a branch that holds a person's commits, or writes to a pull request that is not a draft of ours", () => {
  const facts = fc.record({
    pull: fc.constantFrom('none', 'draft', 'ready', 'foreign'),
    branch: fc.constantFrom('none', 'leftover', 'ours', 'shared'),
    base: fc.constantFrom('merges', 'conflicts', 'rewritten'),
    unticked: fc.constantFrom('none', 'separable', 'inseparable'),
    isFull: fc.boolean(),
  });
  fc.assert(
    fc.property(facts, (given) => {
      const { kind } = planDraft(given);
      if (given.branch === 'shared') expect(['append', 'pause']).toContain(kind);
      if (given.pull === 'ready' || given.pull === 'foreign') expect(kind).toBe('pause');
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('version 1 of the marker and the trailers opens whole, and a later version is not guessed at', () => {
  const marker = `<!-- nightmend:v1 {"round":1,"since":"all","proposed":"yny+wOKM","declined":"","restored":"","owed":"","lines":"iZxx","title":"T","byTitle":true} -->`;
  expect(readMarker(marker)).toMatchObject({ proposed: ['ca7cbec0e28c'], byTitle: true });
  expect(() => readMarker(marker.replace('v1', 'v99'))).toThrow(/newer nightmend/);

  const fix = {
    ids: ['ca7cbec0e28c'],
    file: 'a.js',
    line: 3,
    ruleId: 'curly',
    function: 'one',
    by: 'eslint',
    tool: 'autofix',
    evidence: 'identical',
  };
  const message = `Fix\n\nNightmend-Version: 1\nNightmend-Base: ${'a'.repeat(40)}\nNightmend-Round: 2\nNightmend-Fix: ${JSON.stringify(fix)}\nNightmend-Withdrawn: 0123456789ab\nNightmend-Patch: d232de8be1a23543\n`;
  const commit = {
    sha: 'b'.repeat(40),
    parents: ['a'.repeat(40)],
    message,
    diff: 'diff --git a/a.js b/a.js\n@@ -1 +1 @@\n-a\n+b\n',
  };
  expect(readTrailers(commit)).toMatchObject({
    isOurs: true,
    round: 2,
    fixes: [{ ...fix, kind: 'body', files: ['a.js'] }],
    withdrawn: ['0123456789ab'],
  });
  expect(readTrailers({ ...commit, diff: `${commit.diff}+c\n` }).isOurs).toBe(false);
  expect(() => readTrailers({ ...commit, message: message.replace('Version: 1', 'Version: 99') })).toThrow(
    /newer nightmend/,
  );
});
