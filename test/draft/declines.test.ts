import { expect, test } from 'vitest';
import { box } from '../../src/draft/text/boxes.js';
import { collectDeclines } from '../../src/draft/declines/declines.js';
import { resolveReconsidered } from '../../src/night/reconsider.js';
import { scratch, writeFiles } from '../support/git.js';

const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(12));
const marker = { round: 1, proposed: [], declined: [], restored: [], owed: [] };

test('one finding of a declined change set allows all of it again, from an open pull request or a closed one', () => {
  const open = {
    body: box('declined', true, 'Text', [B]),
    marker: { ...marker, declined: [A, B, C], changeSets: [[A, B]] },
    commits: [],
  };
  expect([...collectDeclines([], open, []).declined]).toEqual([C]);

  const closed = { body: box('fix', true, 'Text', [A, B]), marker: { ...marker, proposed: [A, B, C] }, commits: [] };
  const { declined, restored } = collectDeclines([closed], undefined, [A]);
  expect([[...declined], [...restored]]).toEqual([[C], [A, B]]);
});

test('--reconsider means the finding that the newest report declined under that id', () => {
  const reports = scratch();
  const report = (anchor, reason) => ({ findings: [{ id: A, anchor, reason }] });
  writeFiles(reports, {
    '1/report.json': report(C, 'declined'),
    '2/report.json': report(B, 'declined'),
    '3/report.json': report(C, 'no-evidence'),
  });
  expect(resolveReconsidered([A, C, 'curly'], reports)).toEqual({ ids: ['curly', A, B], unresolved: [C] });
});
