import { isInOneFunction } from '../../judge/dependents.js';
import type { EarlierFix, FileEdits } from '../../result/fix.js';
import { editsBetween } from '../../syntax/edits.js';
import { groupBy } from '../../system/lists.js';
import type { Sides } from '../records/file-versions.js';
import { filesOf, type ActiveFix } from '../records/trailers.js';
import type { DraftHead } from './draft-head.js';

/** Fixes that the draft had and that nobody declined: one to a function, or else those of one commit. */
export interface LostFix extends Omit<EarlierFix, 'findings'> {
  records: ActiveFix[];
}

export function fileEdits({ before, after }: Sides<string>): FileEdits {
  const [was, is] = [before, after].map((text) => text.replace(/^\uFEFF/, '')) as [string, string];
  return { before: was, edits: editsBetween(was, is) };
}

/** It claims of the records' evidence only what holds for all of them. */
export function lostFix(records: ActiveFix[], edits: EarlierFix['edits']): LostFix {
  const first = records.find(({ by }) => by === 'model') ?? records[0]!;
  const { evidence } = records.find((fix) => fix.evidence !== 'identical') ?? first;
  const { typeLabel } = records.find((fix) => fix.typeLabel === 'claimed') ?? first;
  return { ...first, evidence, typeLabel, files: filesOf(records), records, edits };
}

/** Reads from git what it takes to remake these fixes. */
export async function readLostFixes({ versions, commits }: DraftHead, fixes: ActiveFix[]): Promise<LostFix[]> {
  const lost: LostFix[] = [];
  for (const [sha, own] of groupBy(fixes, ({ commit }) => commit)) {
    const isWhole = commits.find((commit) => commit.sha === sha)?.fixes?.length === own.length;
    if (isWhole && !own.some(isInOneFunction)) {
      const edits: EarlierFix['edits'] = {};
      for (const file of filesOf(own)) {
        const sides = await versions.sides(sha, file);
        if (sides) edits[file] = fileEdits({ before: sides.before.text, after: sides.after.text });
      }
      lost.push(lostFix(own, edits));
    } else
      for (const fix of own) {
        const sides = isInOneFunction(fix) && (await versions.functionSides(sha, fix.file, fix.function));
        lost.push(lostFix([fix], sides ? { [fix.file]: { function: fix.function, ...fileEdits(sides) } } : {}));
      }
  }
  return lost;
}
