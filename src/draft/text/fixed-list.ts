import { kindOf } from '../../kinds/all-kinds.js';
import { ruleFor } from '../../recipes/all-rules.js';
import { code, count, functionName, place } from '../../report/text.js';
import { authorName } from '../../report/wording.js';
import { TOP_LEVEL } from '../../syntax/functions.js';
import { groupBy } from '../../system/lists.js';
import type { ActiveFix } from '../records/trailers.js';
import { box, ruleKey, type Boxes } from './boxes.js';
import type { Contents } from './contents.js';
import { fold, list, partlyFolded, type Caps } from './section.js';

const TOOL_NOTES: Record<string, string> = {
  suggestion: ' (its suggestion)',
  rename_variable: ' (it chose the name)',
  copy_parameter: ' (it chose the name)',
  name_type: ' (it chose or named the type)',
  replace_function: ' (its own rewrite)',
};
const MAX_FILES_NAMED = 8;
const OPEN_RULES = 8;
const OPEN_FIXES = 5;
const REST = 'listed in the commits';

interface Concern {
  applies(fix: ActiveFix): boolean;
  name(fixes: number): string;
  why: string;
}

/** Why a fix deserves a look. It is listed under the first that applies. */
const CONCERNS: Concern[] = [
  {
    applies: ({ by, tool }) => by === 'model' && tool === 'replace_function',
    name: (fixes) => `${count(fixes, 'rewrite')} by the model`,
    why: 'The model wrote the code, so see that it reads well.',
  },
  {
    applies: ({ evidence }) => evidence === 'checked',
    name: (fixes) => count(fixes, 'fix without evidence of its own', 'fixes without evidence of their own'),
    why: "The linter's own fix for a trusted rule. Only lint, types and the repo's checks vouch for it.",
  },
  {
    applies: ({ typeLabel }) => typeLabel === 'claimed',
    name: (fixes) => count(fixes, 'claimed type'),
    why: 'The running code is the same, but nothing checks such a type against the values that arrive.',
  },
];

function concernOf(fix: ActiveFix): Concern | undefined {
  return CONCERNS.find((concern) => concern.applies(fix));
}

/** The fixes that deserve a look, in groups with names such as "2 claimed types". */
export function worthALook(fixes: ActiveFix[]): { name: string; why: string; fixes: ActiveFix[] }[] {
  const groups = groupBy(fixes, concernOf);
  return CONCERNS.flatMap((concern) => {
    const group = groups.get(concern);
    return group ? { name: concern.name(group.length), why: concern.why, fixes: group } : [];
  });
}

function editedFiles({ file, files }: ActiveFix): string | undefined {
  if (files.every((edited) => edited === file)) return undefined;
  const more = files.length - MAX_FILES_NAMED;
  const named = files.slice(0, MAX_FILES_NAMED).map((edited) => code(edited));
  return `edits ${named.join(', ')}${more > 0 ? ` and ${count(more, 'more file')}` : ''}`;
}

function whereIs(fix: ActiveFix, link: string | undefined): string {
  const where =
    fix.function === TOP_LEVEL ? 'outside functions' : `in ${functionName(fix.function.split('/').at(-1)!, 60)}`;
  return `${place(fix.file, fix.line, link)} ${where}`;
}

function authorOf(fix: ActiveFix): string {
  return `by ${authorName(fix)}${TOOL_NOTES[fix.tool] ?? ''}`;
}

function reachOf(fix: ActiveFix): (string | false | undefined)[] {
  return [fix.ids.length > 1 && `clears ${count(fix.ids.length, 'finding')}`, editedFiles(fix)];
}

/** For a line under its rule's name. */
function factsOf(fix: ActiveFix): string {
  const [{ typeLabel, evidence }, kind] = [fix, kindOf(fix)];
  const change = !kind.isInOneFunction && `${kind.title}${typeLabel ? `, ${typeLabel}` : ''}`;
  return [`${authorOf(fix)}, ${evidence}`, change, ...reachOf(fix)].filter(Boolean).join('; ');
}

/** For a line under a concern, whose heading says the rest. */
function ruleAndReach(fix: ActiveFix): string {
  const byModel = fix.by === 'model' && `${authorOf(fix)}, ${fix.evidence}`;
  return [code(fix.ruleId.split('/').at(-1)!), byModel, ...reachOf(fix)].filter(Boolean).join('; ');
}

/** The rule with the most fixes first. */
function byRule(fixes: ActiveFix[]): [string, ActiveFix[]][] {
  return [...groupBy(fixes, ({ ruleId }) => ruleId)].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b, 'en'),
  );
}

function ruleBox([ruleId, fixes]: [string, ActiveFix[]], boxes: Boxes): string {
  const { hazard } = ruleFor(ruleId);
  const text = `${code(ruleId)}: **${count(fixes.length, 'fix', 'fixes')}**${hazard ? `. ${hazard}` : ''}`;
  return box('rule', !boxes.unticked.includes(ruleKey(ruleId)), text, [ruleKey(ruleId)]);
}

/** A box for each rule, then one for each fix. The fixes that deserve a look are open, and the last to be cut. */
export function fixedSections({ fixes, linkToFix }: Contents, boxes: Boxes, caps: Caps): string[] {
  const ordered = fixes.toSorted((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line);
  const boxFor = (fix: ActiveFix, text: string): string =>
    box('fix', !fix.ids.some((id) => boxes.unticked.includes(id)), text, fix.ids);
  const inFull = (fix: ActiveFix, facts: string): string => boxFor(fix, `${whereIs(fix, linkToFix(fix))}: ${facts}`);
  const tersely = (fix: ActiveFix): string => boxFor(fix, place(fix.file, fix.line, undefined));
  let room = caps.fixes;
  const takeRoom = ({ length }: unknown[]): number => {
    const taken = Math.min(length, room);
    room -= taken;
    return taken;
  };

  const looks = worthALook(ordered).flatMap(({ name, why, fixes: group }) => {
    const lines = group.map((fix, index) =>
      caps.isTerse && index >= OPEN_FIXES ? tersely(fix) : inFull(fix, ruleAndReach(fix)),
    );
    return [`**Worth a look: ${name}.** ${why}`, partlyFolded(lines, OPEN_FIXES, takeRoom(lines), REST)];
  });
  const folded = (group: ActiveFix[], summary: string): string[] => {
    const rules = byRule(group).slice(0, caps.rules);
    const blocks = rules.flatMap(([ruleId, ofRule]) => [
      `**${code(ruleId)}** (${ofRule.length})`,
      list(
        ofRule.map((fix) => (caps.isTerse ? tersely(fix) : inFull(fix, factsOf(fix)))),
        takeRoom(ofRule),
        REST,
      ),
    ]);
    return group.length > 0 ? [fold(summary, blocks)] : [];
  };
  const others = ordered.filter((fix) => !concernOf(fix));
  const changing = others.filter(({ evidence }) => evidence !== 'identical');
  const same = others.filter(({ evidence }) => evidence === 'identical');
  const other = looks.length > 0 ? 'other ' : '';
  const ruleBoxes = byRule(fixes).map((rule) => ruleBox(rule, boxes));
  return [
    partlyFolded(ruleBoxes, OPEN_RULES, caps.rules, REST),
    ...looks,
    ...folded(
      changing,
      `${count(changing.length, `${other}fix changes`, `${other}fixes change`)} the running code, with evidence that behaviour is the same`,
    ),
    ...folded(same, `${count(same.length, `${other}fix leaves`, `${other}fixes leave`)} the running code the same`),
  ];
}
