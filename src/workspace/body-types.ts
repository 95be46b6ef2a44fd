import type { Compiler } from '../compiler/compiler.js';
import type { Texts } from '../compiler/protocol.js';
import { unanswered } from '../changes/refusals.js';
import type { Fix } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import { editsBetween } from '../syntax/edits.js';
import { mayBeTyped } from '../syntax/source.js';
import { unique } from '../system/lists.js';
import type { EditHistory } from './edit-history.js';

/** Whether a change to a body can matter to the compiler: it is in a typed file, and is more than layout. */
export function mayChangeTypes({ kind, file, before, after, evidence }: Fix): boolean {
  const isLayout =
    evidence === 'identical' &&
    before.replace(/[\s,;]/g, '') === after.replace(/[\s,;]/g, '') &&
    !before.includes('@ts-');
  return kind === 'body' && !isLayout && mayBeTyped(file);
}

/** The changes to bodies that the compiler objects to. `texts` holds them, and every other fix so far. */
export async function findTypeOffenders(
  compiler: Compiler,
  fixes: Fix[],
  texts: Texts,
  historyOf: (file: string) => EditHistory<Fix>,
): Promise<Map<Fix, Refusal>> {
  if (fixes.length === 0 || !compiler.hasProjects) return new Map();
  const files = unique(fixes.map(({ file }) => file)).sort();
  const without = Object.fromEntries(
    files.map((file) => [file, historyOf(file).render((fix) => !fixes.includes(fix))]),
  );
  const layers = Object.fromEntries(files.map((file) => [file, [editsBetween(without[file]!, texts[file]!)]]));
  const changes = fixes.map((fix) => ({
    kind: fix.kind,
    primitives: fix.primitives,
    edits: { [fix.file]: layers[fix.file]![0]! },
    places: historyOf(fix.file)
      .spansOf(fix)
      .map((span) => ({ file: fix.file, ...span })),
  }));
  try {
    const { problems } = await compiler.ask('verify', files[0]!, {
      before: { ...texts, ...without },
      after: texts,
      layers,
      changes,
    });
    return new Map(problems.flatMap(({ suspects, refusal }) => suspects.map((index) => [fixes[index]!, refusal])));
  } catch (error) {
    return new Map(fixes.map((fix) => [fix, unanswered(error)]));
  }
}
