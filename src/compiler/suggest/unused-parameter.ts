import type TS from 'typescript';
import type { Assumption } from '../../result/proposal.js';
import { assignedTo, bindingOf, callOf, descendants, hasBody, hasModifier } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { isPublic } from '../visibility.js';
import { EditBuilder } from './edit-builder.js';

const CALLERS_ARE_KNOWN: Assumption = {
  code: 'callers-known',
  effect: 'same',
  title: 'Remove unused parameters, and the arguments that callers pass',
  sentence: 'It assumes that the compiler sees every caller, and that the parameter is not meant to be used.',
};

/** Whether leaving an argument out loses no effect. */
function isOnlyRead(node: TS.Expression): boolean {
  const acts = (inner: TS.Node): inner is TS.Node =>
    ts.isCallOrNewExpression(inner) ||
    ts.isAwaitExpression(inner) ||
    ts.isTaggedTemplateExpression(inner) ||
    ts.isPostfixUnaryExpression(inner) ||
    (ts.isExpression(inner) && Boolean(assignedTo(inner)));
  return descendants(node, acts).length === 0;
}

function removeItem(builder: EditBuilder, list: TS.NodeArray<TS.Node>, index: number): void {
  const [previous, item, next] = [list[index - 1], list[index]!, list[index + 1]];
  if (next) builder.replace(item, '', item.getStart(), next.getStart());
  else builder.replace(item, '', previous?.end ?? list.pos, previous ? item.end : list.end);
}

/** Removes a parameter, or a component's props, from a function that is only ever called or rendered. */
export function suggestWithoutParameter(program: TypedProgram, at: TS.Node): Suggestion[] {
  const parameter =
    ts.isBindingElement(at.parent) && at.parent.parent.elements.length === 1 ? at.parent.parent.parent : at.parent;
  if (!ts.isParameter(parameter) || parameter.modifiers || parameter.dotDotDotToken || parameter.initializer) return [];
  const fn = parameter.parent;
  const binding = hasBody(fn) ? bindingOf(fn) : undefined;
  if (
    !binding ||
    isPublic(program, fn) ||
    ts.isObjectLiteralExpression(fn.parent) ||
    !fn.getChildren().some(({ kind }) => kind === ts.SyntaxKind.OpenParenToken)
  )
    return [];
  // A method's parameters may be there for the methods that override it, or that it overrides.
  if (ts.isClassElement(binding) && !hasModifier(binding, ts.ModifierFlags.Private)) return [];

  const index = fn.parameters.indexOf(parameter);
  const builder = new EditBuilder(program);
  removeItem(builder, fn.parameters, index);
  const uses = program
    .usesOf(binding)
    .filter(
      ({ parent }) =>
        !ts.isExportSpecifier(parent) && !ts.isExportAssignment(parent) && !ts.isJsxClosingElement(parent),
    );
  for (const use of uses) {
    const { parent } = use;
    if (ts.isJsxOpeningLikeElement(parent)) {
      const props = parent.attributes.properties.filter(({ name }) => name?.getText() !== 'key');
      if (!props.every((prop) => isOnlyRead(prop as TS.Node as TS.Expression))) return [];
      for (const prop of props) builder.replace(prop, '', prop.pos);
      continue;
    }
    const given = callOf(use)?.arguments;
    if (!given || given.some(ts.isSpreadElement) || (given[index] && !isOnlyRead(given[index]))) return [];
    if (given[index]) removeItem(builder, given, index);
  }
  // A function that no code here calls is called by a framework.
  return uses.length > 0 ? builder.build().map((built) => ({ ...built, assumption: CALLERS_ARE_KNOWN })) : [];
}
