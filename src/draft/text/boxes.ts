import type { Key } from '../../result/fix-labels.js';

const BOX = /^\s*[-*] \[([ xX])\] .* <!-- (fix|declined|rule|declined-rule|proposal):([0-9a-f,]+) -->.*$/gm;

export type BoxKind = 'fix' | 'declined' | 'rule' | 'declined-rule' | 'proposal';

export function box(kind: BoxKind, ticked: boolean, text: string, ids: string[]): string {
  return `- [${ticked ? 'x' : ' '}] ${text} <!-- ${kind}:${ids.join()} -->`;
}

/** In hex, so that no rule's name can end the comment around it. */
export function ruleKey(ruleId: string): string {
  return Buffer.from(ruleId).toString('hex');
}

/** By the keys of findings and of rules. */
export interface Boxes<Name extends string = string> {
  /** Fixes and rules that a person unticked. */
  unticked: Name[];
  /** Declined findings and rules that a person ticked again. */
  reticked: Name[];
}

function boxesIn(body: string): { ticked: boolean; kind?: string; ids: Key[] }[] {
  return [...body.matchAll(BOX)].map(([, mark, kind, ids]) => ({
    ticked: mark !== ' ',
    kind,
    ids: ids!.split(',') as Key[],
  }));
}

/** The findings of each fix that the body lists. */
export function listedFixes(body: string): Key[][] {
  return boxesIn(body).flatMap(({ kind, ids }) => (kind === 'fix' ? [ids] : []));
}

function changedBoxes(body: string, proposed: BoxKind[], declined: BoxKind[]): Boxes<Key> {
  const boxes = boxesIn(body);
  const idsWhere = (kinds: BoxKind[], ticked: boolean): Key[] =>
    boxes.filter((found) => kinds.includes(found.kind as BoxKind) && found.ticked === ticked).flatMap(({ ids }) => ids);
  return { unticked: idsWhere(proposed, false), reticked: idsWhere(declined, true) };
}

/** The boxes of single fixes and findings. */
export function readBoxes(body: string): Boxes<Key> {
  return changedBoxes(body, ['fix'], ['declined']);
}

export function readAllBoxes(body: string): Boxes {
  return changedBoxes(body, ['fix', 'rule', 'proposal'], ['declined', 'declined-rule', 'proposal']);
}

/** The boxes of rules, by the rules' names. */
export function readRuleBoxes(body: string): Boxes {
  const { unticked, reticked } = changedBoxes(body, ['rule'], ['declined-rule']);
  const nameOf = (key: string): string => Buffer.from(key, 'hex').toString();
  return { unticked: unticked.map(nameOf), reticked: reticked.map(nameOf) };
}

/** A line that a person wrote on, as their own text and no longer a box of ours. */
export function withoutBox(line: string): string {
  return line.replace(BOX, (whole, _mark, kind: string, ids: string) =>
    whole.replace(/\[[ xX]\] /, '').replace(` <!-- ${kind}:${ids} -->`, ''),
  );
}

/** The ids of the proposals whose boxes are empty, and of those whose boxes are ticked. */
export function readProposalBoxes(body: string): Boxes {
  return changedBoxes(body, ['proposal'], ['proposal']);
}
