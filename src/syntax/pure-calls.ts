import { lastName, type Node } from './ast.js';

const FUNCTIONS =
  /^(String|Number|Boolean|Symbol|Array|Date|Map|Set|WeakMap|WeakSet|Error|parseInt|parseFloat|isNaN|isFinite)$/;
const STATIC_METHODS =
  /^((Math|Number|Date|String)\.\w+|Object\.(keys|values|entries|fromEntries|hasOwn|is)|Array\.(isArray|from|of)|JSON\.stringify)$/;
const METHODS =
  /^(trim(Start|End)?|to(Lower|Upper)Case|to(String|Fixed|ISOString|Sorted|Reversed)|getTime|slice|substring|split|concat|charAt|charCodeAt|at|(last)?[iI]ndexOf|includes|(starts|ends)With|pad(Start|End)|repeat|replaceAll|flat|map|filter)$/;

/** Whether a call looks like that of a built-in which only computes its result. The name is no proof. */
export function isPureCall(node: Node): boolean {
  if (node.type === 'ChainExpression') return isPureCall(node.expression);
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return false;
  const { callee } = node;
  const name = lastName(callee) ?? '';
  if (callee.type !== 'MemberExpression') return FUNCTIONS.test(name);
  // `location.replace(url)` and `socket.join(room)` share their names with methods of strings and arrays.
  const isOfText =
    (name === 'replace' && node.arguments.length === 2 && node.arguments[0]!.type === 'Literal') ||
    (name === 'join' && node.arguments.every((part) => part.type === 'Literal' && !/\w/.test(String(part.value))));
  return isOfText || METHODS.test(name) || STATIC_METHODS.test(`${lastName(callee.object)}.${name}`);
}
