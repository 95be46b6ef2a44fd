import path from 'node:path';
import type { Finding } from '../result/finding.js';
import { SILENCING } from '../result/silencing.js';
import { entriesOf, type SuppressionEntry } from '../sources/suppressions.js';
import { lineAround, lineNumberAt, startsLine } from '../syntax/lines.js';
import { groupBy, sum } from '../system/lists.js';
import type { ChangedFile } from './changed-files.js';
import { parsed } from './what-is-new.js';

export interface RaisedCount extends SuppressionEntry {
  before: number;
}

export interface AddedComment {
  file: string;
  line: number;
  text: string;
}

/** Those of `added` for which no equal was removed, in any file. Moved code is not new. */
function withoutMoved<Item>(added: Item[], removed: Item[], keyOf: (item: Item) => string): Item[] {
  const gone = groupBy(removed, keyOf);
  return added.filter((item) => !gone.get(keyOf(item))?.pop());
}

/** The comments that silence, each with the code beside it, which tells one from another. */
function silencingIn(file: string, text: string): (AddedComment & { key: string })[] {
  const comments = parsed(file, text)?.program.comments;
  return [...text.matchAll(new RegExp(`${SILENCING}.*`, 'g'))].flatMap(({ 0: comment, index }) => {
    const isInText =
      comments && !comment.startsWith('<') && !comments.some(({ range }) => range[0] <= index && index < range[1]);
    const beside = startsLine(text, index) ? lineAround(text, index + comment.length + 2) : lineAround(text, index);
    return isInText ? [] : { file, line: lineNumberAt(text, index), text: comment, key: `${comment} ${beside.trim()}` };
  });
}

export function addedComments(changed: ChangedFile[]): AddedComment[] {
  const [was, is] = (['before', 'after'] as const).map((side) =>
    changed.flatMap((change) => silencingIn(change.file, change[side])),
  );
  const [added, removed] = [withoutMoved(is!, was!, ({ key }) => key), withoutMoved(was!, is!, ({ key }) => key)];
  // A comment whose line was edited is the same comment.
  return withoutMoved(added, removed, ({ file, text }) => `${file} ${text}`).map(({ file, line, text }) => ({
    file,
    line,
    text,
  }));
}

/** The suppressions that count more than before, of the rules whose total has risen. A count that moved with its code has not. */
export function raisedCounts(changed: ChangedFile[], added: Finding[]): RaisedCount[] {
  const files = changed.filter(({ file }) => /suppress[^/]*\.json$/i.test(file));
  const [was, is] = (['before', 'after'] as const).map((side) =>
    files.flatMap((change) =>
      entriesOf({ name: change.file, folder: path.posix.dirname(change.file), text: change[side] }),
    ),
  ) as [SuppressionEntry[], SuppressionEntry[]];
  const countIn = (entries: SuppressionEntry[], ruleId: string, file?: string): number =>
    sum(
      entries
        .filter((entry) => entry.ruleId === ruleId && (file ?? entry.file) === entry.file)
        .map(({ count }) => count),
    );
  const raised = is
    .map((entry) => ({ ...entry, before: countIn(was, entry.ruleId, entry.file) }))
    .filter(({ ruleId, count, before }) => count > before && countIn(is, ruleId) > countIn(was, ruleId));
  // Where a rule has new findings, they tell which of its counts rose for them.
  return raised.filter(({ file, ruleId }) => {
    const own = added.filter((finding) => finding.ruleId === ruleId);
    return own.length === 0 || own.some((finding) => finding.file === file);
  });
}
