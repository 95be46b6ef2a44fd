import type { Assumption } from '../result/proposal.js';
import { spanOf } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { isUnobservedCallback } from '../syntax/handed-out.js';
import type { FileContext } from './code-text.js';
import type { Rule } from './rule.js';

const NOT_COUNTED: Assumption = {
  code: 'parameters-not-counted',
  effect: 'same',
  title: 'Remove unused last parameters',
  sentence: "It assumes that no caller looks at a function's number of parameters.",
};
/** Test runners, Express and Fastify wait for such a callback only if the function declares it. */
const TELLS_THE_CALLER = /^_*(done|next|cb|callback)$/;

/** Removes a function's parameters from the one at `offset` on. Returns `undefined` unless all of those are unused. */
export function removeLastParameters(
  { source }: FileContext,
  { node }: MeasuredFunction,
  offset: number,
): Edit | undefined {
  const { params } = node;
  const first = params.findIndex(({ range }) => range[0] <= offset && offset < range[1]);
  const gone = params.slice(first);
  const isUsed = source.scopes
    .getDeclaredVariables(node)
    .some(({ identifiers, references }) => gone.some((each) => each === identifiers[0]) && references.length > 0);
  const isPlain = gone.every(
    (each) => each.type === 'Identifier' && !each.decorators?.length && !TELLS_THE_CALLER.test(each.name),
  );
  if (first < 0 || isUsed || !isPlain || params.length === 4) return undefined;

  const { end } = spanOf(params.at(-1)!);
  if (first > 0) return { start: params[first - 1]!.range[1], end, text: '' };
  const { tokens } = source.program;
  const opening = tokens.findLast(({ range }) => range[1] <= params[0]!.range[0])!;
  if (opening.value !== '(' || opening.range[0] < node.range[0]) return { start: params[0]!.range[0], end, text: '()' };
  return {
    start: opening.range[1],
    end: tokens.find(({ value, range }) => value === ')' && range[0] >= end)!.range[0],
    text: '',
  };
}

/** For a function that is handed to other code, whose calls cannot be changed. */
export const withoutLastParameters: Rule['proposalRecipe'] = (file, finding) => {
  const fn = file.source.functionOf(finding);
  const isHandedOn = fn && /^(CallExpression|NewExpression|Property|JSXExpressionContainer)$/.test(fn.node.parent.type);
  const edit = isHandedOn && !isUnobservedCallback(fn.node) && removeLastParameters(file, fn, finding.start);
  return edit ? [{ edits: [edit], assumption: NOT_COUNTED }] : [];
};
