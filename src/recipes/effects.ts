import { isFunction, nodesIn, walk, type Node } from '../syntax/ast.js';
import { isPureCall } from '../syntax/pure-calls.js';

const EFFECT = /^(Call|New|Await|Yield|Assignment|Update|TaggedTemplate|Import)Expression$/;

export function hasEffects(node: Node | null): boolean {
  return node !== null && nodesIn(node).some(({ type }) => EFFECT.test(type));
}

/** Whether a value seems to come about without an effect. The judge has the last word. */
export function isOnlyComputed(value: Node): boolean {
  let hasEffect = false;
  walk(value, (node) => {
    hasEffect ||= EFFECT.test(node.type) && !isPureCall(node);
    return !isFunction(node);
  });
  return !hasEffect;
}
