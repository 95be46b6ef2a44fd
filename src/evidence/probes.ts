import { diffArrays } from 'diff/lib/diff/array.js';
import { childrenOf, contains, isFunction, spanOf, type FunctionNode, type Node, type Span } from '../syntax/ast.js';
import type { Program } from '../syntax/source.js';
import { applyEdits, type Edit } from '../syntax/edits.js';
import { influenceOf } from './influence.js';

interface Probe extends Span {
  id: number;
  /** A condition has a second id, for when it is false. */
  isCondition: boolean;
  /** `throw error;`, which has done all that it does, even where the error is one of the engine's. */
  isRethrow: boolean;
}

export interface Instrumented {
  code: string;
  /** The probes that must all be reached before the two versions count as compared. */
  changed: number[];
  all: number[];
  rethrows: number[];
}

function isBody(node: Node, parent: Node): boolean {
  if (parent.type === 'IfStatement') return parent.test !== node;
  return /^(For|While|DoWhile)/.test(parent.type) && 'body' in parent && parent.body === node;
}

/** An expression that is evaluated only on some paths through its statement. */
function isBranch(node: Node, parent: Node): boolean {
  if (isFunction(node) || node.type === 'ClassExpression') return false;
  if (parent.type === 'ConditionalExpression') return parent.test !== node;
  if (parent.type === 'LogicalExpression' || parent.type === 'AssignmentPattern') return parent.right === node;
  if (parent.type === 'AssignmentExpression') return parent.right === node && /^(&&|\|\||\?\?)=$/.test(parent.operator);
  if (parent.type === 'ForStatement') return parent.update === node;
  return parent.type === 'ArrowFunctionExpression' && parent.body === node && node.type !== 'BlockStatement';
}

/** Inserts `__hit(id)` into every statement and branch, and `__test(id, …)` around every condition. */
function insertProbes(
  { code, program }: Compiled,
  firstId: number,
  thorough: boolean,
): { code: string; probes: Probe[] } {
  const probes: Probe[] = [];
  const edits: Edit[] = [];
  const insert = (at: number, text: string): void => void edits.push({ start: at, end: at, text });
  const add = (node: Node, isCondition = false): number => {
    const id = firstId + probes.length * 2;
    const isRethrow = node.type === 'ThrowStatement' && node.argument.type === 'Identifier';
    probes.push({ ...spanOf(node), id, isCondition, isRethrow });
    return id;
  };

  function wrapping(node: Node, parent: Node): [string, string] {
    const inList = parent.type === 'BlockStatement' || (parent.type === 'SwitchCase' && parent.test !== node);
    const isDirective = node.type === 'ExpressionStatement' && node.directive !== undefined;
    if (inList) return isDirective ? ['', ''] : [`__hit(${add(node)});`, ''];
    if (isBody(node, parent)) return [`{__hit(${add(node)});`, '}'];
    // A comparison that always came out the same way says nothing about the values in it.
    const isComparison = thorough && node.type === 'BinaryExpression' && /^([=!]==?|[<>]=?)$/.test(node.operator);
    if (isComparison || (parent.type !== 'SwitchCase' && 'test' in parent && parent.test === node))
      return [`__test(${add(node, true)},(`, '))'];
    return isBranch(node, parent) ? [`(__hit(${add(node)}),`, ')'] : ['', ''];
  }

  function visit(node: Node): void {
    for (const child of childrenOf(node)) {
      const [open, close] = wrapping(child, node);
      insert(child.range[0], open);
      visit(child);
      // A function that is only declared has not run, so a change to its parameters needs a probe of its own.
      if (isFunction(child) && child.body.type === 'BlockStatement') {
        const directives = child.body.body.filter(
          (statement) => statement.type === 'ExpressionStatement' && statement.directive !== undefined,
        );
        insert(directives.at(-1)?.range[1] ?? child.body.range[0] + 1, `__hit(${add(child)});`);
      }
      insert(child.range[1], close);
    }
  }

  visit(program);
  return {
    code: applyEdits(
      code,
      edits.filter(({ text }) => text),
    ),
    probes,
  };
}

/** The tokens of each version that the other lacks. */
function changedTokens(before: Program, after: Program): [Span[], Span[]] {
  const sides = [before, after].map(({ tokens }) => ({ tokens, next: 0, changed: [] as Span[] }));
  const [was, is] = sides as [(typeof sides)[0], (typeof sides)[0]];
  for (const part of diffArrays(
    before.tokens.map(({ value }) => value),
    after.tokens.map(({ value }) => value),
  )) {
    for (const side of part.added ? [is] : part.removed ? [was] : sides) {
      if (part.added || part.removed)
        side.changed.push(...side.tokens.slice(side.next, side.next + part.count).map(spanOf));
      side.next += part.count;
    }
  }
  return [was.changed, is.changed];
}

function probesOver(probes: Probe[], tokens: Span[]): number[] {
  const ids = tokens.flatMap((token) => {
    const around = probes.filter((probe) => contains(probe, token)).sort((a, b) => b.start - a.start || a.end - b.end);
    const condition = around.find(({ isCondition }) => isCondition);
    const innermost = around[0] ? [around[0].id] : [];
    // A changed condition must have come out both ways.
    return condition ? [...innermost.filter((id) => id !== condition.id), condition.id, condition.id + 1] : innermost;
  });
  return [...new Set(ids)];
}

export interface Compiled {
  code: string;
  program: Program;
  subject: FunctionNode;
}

/** `thorough` also requires the branches that the change can influence, and not only its own. */
export function instrument(before: Compiled, after: Compiled, thorough: boolean): [Instrumented, Instrumented] {
  const was = insertProbes(before, 0, thorough);
  const is = insertProbes(after, was.probes.length * 2, thorough);
  const [removed, added] = changedTokens(before.program, after.program);
  const uses = thorough ? influenceOf(after.subject, added, influenceOf(before.subject, removed).names).uses : [];
  const instrumented = ({ code, probes }: typeof was, tokens: Span[]): Instrumented => ({
    code,
    changed: probesOver(probes, tokens),
    all: probes.flatMap(({ id, isCondition }) => (isCondition ? [id, id + 1] : id)),
    rethrows: probes.filter(({ isRethrow }) => isRethrow).map(({ id }) => id),
  });
  return [instrumented(was, removed), instrumented(is, [...added, ...uses])];
}
