import { ruleFor } from '../recipes/all-rules.js';
import { code, count, functionName, place } from '../report/text.js';
import { AUTHOR_NAMES, KIND_NAMES } from '../report/wording.js';
import { AUTHORS } from '../result/fix.js';
import { TOP_LEVEL } from '../syntax/functions.js';
import { groupBy } from '../system/lists.js';
import { box, type Boxes } from './boxes.js';
import type { Contents } from './description.js';
import { section } from './section.js';
import type { ActiveFix } from './trailers.js';

const TOOL_NOTES: Record<string, string> = {
  suggestion: ' (its suggestion)',
  rename_variable: ' (it chose the name)',
  copy_parameter: ' (it chose the name)',
  name_type: ' (it chose or named the type)',
  replace_function: ' (its own rewrite)',
};
const MAX_FILES_NAMED = 8;
const REST = 'listed in the commits';

function editedFiles({ file, files }: ActiveFix): string | undefined {
  if (files.every((edited) => edited === file)) return undefined;
  const more = files.length - MAX_FILES_NAMED;
  const named = files.slice(0, MAX_FILES_NAMED).map((edited) => code(edited));
  return `edits ${named.join(', ')}${more > 0 ? ` and ${count(more, 'more file')}` : ''}`;
}

function describeFix(fix: ActiveFix, link: string | undefined): string {
  const { kind, typeLabel, ids } = fix;
  const where =
    fix.function === TOP_LEVEL ? 'outside functions' : `in ${functionName(fix.function.split('/').at(-1)!, 60)}`;
  const facts = [
    `by ${AUTHOR_NAMES[fix.by]}${TOOL_NOTES[fix.tool] ?? ''}, ${fix.evidence}`,
    kind !== 'body' && `${KIND_NAMES[kind]}${typeLabel ? `, ${typeLabel}` : ''}`,
    ids.length > 1 && `clears ${count(ids.length, 'finding')}`,
    editedFiles(fix),
  ];
  return `${place(fix.file, fix.line, link)} ${where}: ${facts.filter(Boolean).join('; ')}`;
}

/** A box for each fix, up to `cap`: the claimed types first, then the rest by rule. */
export function fixedSections({ fixes, linkToFix }: Contents, boxes: Boxes, cap: number): string[] {
  // The model's work needs the closest look, so it comes first.
  const ordered = fixes.toSorted(
    (a, b) =>
      AUTHORS.indexOf(b.by) - AUTHORS.indexOf(a.by) ||
      a.ruleId.localeCompare(b.ruleId, 'en') ||
      a.file.localeCompare(b.file, 'en') ||
      a.line - b.line,
  );
  const boxFor = (fix: ActiveFix, more = ''): string =>
    box('fix', !fix.ids.some((id) => boxes.unticked.includes(id)), describeFix(fix, linkToFix(fix)) + more, fix.ids);

  const claimed = ordered.filter(({ typeLabel }) => typeLabel === 'claimed');
  const sections: string[] = [];
  if (claimed.length > 0) {
    const heading = `**Claimed types: read these first** (${claimed.length})\n\nNothing checks these types against the values that arrive.`;
    const lines = claimed.map((fix) => boxFor(fix, `; ${code(fix.ruleId)}`));
    sections.push(section(heading, lines, { cap, rest: REST, unfolded: true }));
  }
  let room = cap - claimed.length;
  const others = ordered.filter(({ typeLabel }) => typeLabel !== 'claimed');
  for (const [ruleId, group] of groupBy(others, (fix) => fix.ruleId)) {
    const { hazard } = ruleFor(ruleId);
    const heading = `**${code(ruleId)}** (${group.length})${hazard ? `\n\n${hazard}` : ''}`;
    const lines = group.map((fix) => boxFor(fix));
    sections.push(section(heading, lines, { cap: Math.max(room, 0), rest: REST }));
    room -= group.length;
  }
  return sections;
}
