import type TS from 'typescript';
import { callTaking, hasBody, returnedBy, visit } from '../nodes.js';
import type { Projects } from '../projects.js';
import type { BatchChange, BatchTexts, FileSpan, Operations } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';

const MAX_STEPS = 8;
const MAX_NODES = 400;

function changesAt(changes: BatchChange[], { file, start, end }: FileSpan): number[] {
  const touches = (place: FileSpan): boolean => place.file === file && place.start <= end && start <= place.end;
  return changes.flatMap(({ places }, index) => (places.some(touches) ? index : []));
}

/** The parts of a declaration that its type comes from. */
export function typeSources(declaration: TS.Node): TS.Node[] {
  if (ts.isBindingElement(declaration)) return typeSources(declaration.parent.parent);
  if (ts.isParameter(declaration) && !declaration.type) {
    const call = callTaking(declaration.parent as TS.Node as TS.Expression);
    return call ? [declaration, call.expression] : [declaration];
  }
  const loop = declaration.parent?.parent;
  return loop && ts.isForOfStatement(loop) ? [declaration, loop.expression] : [declaration];
}

/** A node without the bodies of the functions in it, but with what they return. Those decide nothing about its type. */
export function partsOf(root: TS.Node): { ranges: [number, number][]; names: TS.Node[] } {
  const cuts: number[] = [];
  const returned: TS.Node[] = [];
  const names: TS.Node[] = [];
  visit(root, (node) => {
    if (ts.isMemberName(node)) names.push(node);
    if (!ts.isBlock(node) || !hasBody(node.parent)) return true;
    cuts.push(node.getStart(), node.end);
    if (!node.parent.type) returned.push(...returnedBy(node.parent));
    return false;
  });
  const edges = [root.getStart(), ...cuts, root.end];
  const inner = returned.map(partsOf);
  return {
    ranges: [
      ...edges.flatMap((start, index): [number, number][] => (index % 2 ? [] : [[start, edges[index + 1]!]])),
      ...inner.flatMap(({ ranges }) => ranges),
    ],
    names: [...names, ...inner.flatMap((part) => part.names)],
  };
}

/** Follows names to their declarations, nearest first, until it meets changes. */
function search(program: TypedProgram, first: TS.Node, changes: BatchChange[]): number[] {
  const seen = new Set([first]);
  let nodes = [first];
  for (let step = 0; step < MAX_STEPS && nodes.length > 0 && seen.size < MAX_NODES; step += 1) {
    const parts = nodes.map((node) => ({ node, ...partsOf(node) }));
    const places = parts.flatMap(({ node, ranges }) =>
      ranges.flatMap((range) => program.placeOf(node, ...range) ?? []),
    );
    const met = new Set(places.flatMap((place) => changesAt(changes, place)));
    if (met.size > 0) return [...met];
    nodes = parts
      .flatMap(({ names }) => names.flatMap((name) => declarationsOf(program, name)))
      .filter(
        (declaration) =>
          program.isOwn(declaration) && !ts.isSourceFile(declaration) && !ts.isClassDeclaration(declaration),
      )
      .flatMap(typeSources)
      .filter((node) => !seen.has(node) && seen.add(node));
  }
  return [];
}

function declarationsOf(program: TypedProgram, name: TS.Node): TS.Node[] {
  return program.symbolOf(name)?.declarations ?? [];
}

/** The changes that the types at a node most likely come from. It is a guess, which only saves trying each change alone. */
export function suspectsAt(
  program: TypedProgram,
  node: TS.Node | undefined,
  file: string,
  changes: BatchChange[],
): number[] {
  const expression =
    node &&
    ts.findAncestor(
      node,
      ({ parent }) => !parent || !(ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)),
    );
  const statement = node && ts.findAncestor(node, (inner) => ts.isStatement(inner) || ts.isClassElement(inner));
  const header = node && ts.findAncestor(node, hasBody)?.type;
  for (const start of [expression, statement, header]) {
    const found = start && !ts.isSourceFile(start) ? search(program, start, changes) : [];
    if (found.length > 0) return found;
  }
  const inFile = changesAt(changes, { file, start: 0, end: Infinity });
  return inFile.length > 0 ? inFile : changes.map((_, index) => index);
}

export function attribute(
  projects: Projects,
  { after, changes, places }: Operations['attribute']['request'],
): number[][] {
  return places.map(({ file, start }) => {
    const [config] = projects.configsOf(file);
    if (!config) return changesAt(changes, { file, start: 0, end: Infinity });
    const program = projects.project(config).withTexts(after);
    return suspectsAt(program, program.nodeAt(file, start), file, changes);
  });
}

export const changesIn = ({ changes }: BatchTexts, file: string): number[] =>
  changesAt(changes, { file, start: 0, end: Infinity });
