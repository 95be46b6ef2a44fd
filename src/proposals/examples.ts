import type { Fix } from '../result/fix.js';
import type { Example } from '../result/proposal.js';
import { applyEdits, byPosition, shift } from '../syntax/edits.js';
import { lineAround, lineNumberAt, lineStart } from '../syntax/lines.js';

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 160;

function shown(text: string): string {
  const lines = text.split(/\r?\n/);
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const kept = lines.slice(0, MAX_LINES).map((line) => line.slice(margin, margin + MAX_LINE_LENGTH));
  return [...kept, ...(lines.length > MAX_LINES ? ['…'] : [])].join('\n');
}

/** The lines that a fix changes. Its imports are left out, unless they are all that it changes. */
export function exampleOf(fix: Fix): Example {
  const file = fix.edits[fix.file] ? fix.file : fix.files[0]!;
  const { before, edits } = fix.edits[file]!;
  const inCode = edits.filter(
    ({ start, text }) => !/^\s*import /.test(text) && !/^import /.test(lineAround(before, start)),
  );
  const all = (inCode.length > 0 ? inCode : edits).toSorted(byPosition);
  const start = lineStart(before, all[0]!.start);
  const near = all.filter((edit) => before.slice(start, edit.start).split('\n').length <= MAX_LINES);
  const last = near.at(-1)!.end;
  const old = before.slice(start, last) + (before[last - 1] === '\n' ? '' : /.*/.exec(before.slice(last))![0]);
  const now = applyEdits(
    old,
    near.map((edit) => shift(edit, -start)),
  );
  return { file, line: lineNumberAt(before, start), before: shown(old.trimEnd()), after: shown(now.trimEnd()) };
}
