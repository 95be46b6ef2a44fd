import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits, carryEdits, editAround, editsBetween } from '../../src/syntax/edits.js';
import { EditHistory } from '../../src/workspace/edit-history.js';

const text = fc
  .array(fc.constantFrom('a', 'bb', ' ', '\n', '\r\n', '(', '😀', '\t'), { maxLength: 30 })
  .map((parts) => parts.join(''));
const seeded = { seed: 7, numRuns: 300 };

test('the edits between two texts turn one into the other', () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(applyEdits(before, editsBetween(before, after))).toBe(after);
      expect(applyEdits(before, [editAround(before, after)])).toBe(after);
    }),
    seeded,
  );
});

test('a weave gives back every version, and forgets the changes that are removed', () => {
  fc.assert(
    fc.property(text, fc.array(text, { minLength: 1, maxLength: 5 }), fc.nat(), (original, versions, cut) => {
      const history = new EditHistory(original);
      const changes = versions.map((version, index) => ({ index, version }));
      for (const change of changes) history.add(change, editsBetween(history.render(), change.version));
      for (const { index, version } of changes) expect(history.render((change) => change.index <= index)).toBe(version);

      const kept = cut % versions.length;
      history.remove(new Set(changes.slice(kept)));
      expect(history.render()).toBe([original, ...versions][kept]);
    }),
    seeded,
  );
});

test('edits carry over to a text that changed elsewhere, and not over the same words', () => {
  const edits = editsBetween('one two three', 'one 2 three');
  expect(applyEdits('zero one two 3', carryEdits(edits, 'one two three', 'zero one two 3'))).toBe('zero one 2 3');
  expect(carryEdits(edits, 'one two three', 'one deux three')).toBeUndefined();
});
