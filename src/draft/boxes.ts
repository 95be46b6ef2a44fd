const BOX = /^\s*[-*] \[([ xX])\] .* <!-- (fix|declined):([0-9a-f,]+) -->.*$/gm;

export type BoxKind = 'fix' | 'declined';

export function box(kind: BoxKind, ticked: boolean, text: string, ids: string[]): string {
  return `- [${ticked ? 'x' : ' '}] ${text} <!-- ${kind}:${ids.join()} -->`;
}

export interface Boxes {
  /** Fixes that a person unticked. */
  unticked: string[];
  /** Declined findings that a person ticked again. */
  reticked: string[];
}

function boxesIn(body: string): { ticked: boolean; kind?: string; ids: string[] }[] {
  return [...body.matchAll(BOX)].map(([, mark, kind, ids]) => ({
    ticked: mark !== ' ',
    kind,
    ids: ids!.split(','),
  }));
}

/** The findings of each fix that the body lists. */
export function listedFixes(body: string): string[][] {
  return boxesIn(body).flatMap(({ kind, ids }) => (kind === 'fix' ? [ids] : []));
}

export function readBoxes(body: string): Boxes {
  const boxes = boxesIn(body);
  const idsWhere = (kind: BoxKind, ticked: boolean): string[] =>
    boxes.filter((found) => found.kind === kind && found.ticked === ticked).flatMap(({ ids }) => ids);
  return { unticked: idsWhere('fix', false), reticked: idsWhere('declined', true) };
}

/** A line that a person wrote on, as their own text and no longer a box of ours. */
export function withoutBox(line: string): string {
  return line.replace(BOX, (whole) =>
    whole.replace(/\[[ xX]\] /, '').replace(/ <!-- (fix|declined):[0-9a-f,]+ -->/, ''),
  );
}
