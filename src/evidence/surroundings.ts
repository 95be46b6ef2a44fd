import { lastName, nodesIn, type FunctionNode, type Node } from '../syntax/ast.js';
import type { Version } from '../syntax/function-change.js';
import { isComponent } from '../syntax/handed-out.js';
import { outerReferences } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { namesOf } from './names-and-literals.js';
import type { Comparison } from './protocol.js';
import { isDomTag } from './standalone.js';
import type { Place } from './value-maker.js';

const FORCES_LAYOUT = /^((inner|outer)(Width|Height)|scroll[XY]|page[XY]Offset)$/;
/** Values by such names are often objects with a `valueOf`, such as those of Moment, Day.js and Decimal. */
const QUANTITY =
  /(date|day|time|stamp|moment|when|deadline|due|duration|since|until|price|amount|money|cost|total|balance|decimal|fee)(\(\))?$/i;

const QUANTITY_PACKAGES = /^(moment|dayjs|luxon|decimal\.js|big(number)?\.js|currency\.js)/;

/** The platform's functions that ignore what their callback returns. */
export const IGNORES_RESULTS = /(^|\.)(setTimeout|setInterval|setImmediate|requestAnimationFrame|addEventListener)$/;

/** Vue passes a handler's rejection on to its error hooks. */
function isResultIgnored({ parent, async }: FunctionNode, isVue: boolean): boolean {
  if (parent.type === 'NewExpression') return lastName(parent.callee) === 'Promise' && !async;
  if (parent.type === 'CallExpression') return IGNORES_RESULTS.test(lastName(parent.callee) ?? '');
  const attribute = parent.type === 'JSXExpressionContainer' ? parent.parent : undefined;
  if (isVue || attribute?.type !== 'JSXAttribute') return false;
  return /^on[A-Z]/.test(String(attribute.name.name)) && isDomTag(attribute.parent.name);
}

function imports({ program }: Source, packages: RegExp): boolean {
  return program.body.some((node) => node.type === 'ImportDeclaration' && packages.test(node.source.value));
}

/** What the frameworks that a file uses can observe of one function. `usesReact`: the lint rules say so. */
export function frameworkFacts(
  version: Version,
  usesReact: boolean,
): Pick<Comparison, 'isVue' | 'knowsValueOf' | 'isResultIgnored' | 'hasFrozenProps' | 'observedNames'> {
  const { source, fn } = version;
  const isVue = source.file.endsWith('.vue') || imports(source, /^@?vue/);
  const isReact = usesReact || imports(source, /^(p?react|next)($|[/-])/) || /\sclassName=/.test(source.text);
  // Svelte's runes and Vue's destructured props compile a plain name to a read that subscribes.
  const hasReactiveNames = /\.(vue|svelte(\.[jt]s)?)$/.test(source.file);
  const observed = outerReferences(source, fn).filter(({ identifier, resolved }) =>
    resolved?.defs.length ? hasReactiveNames : FORCES_LAYOUT.test(identifier.name),
  );
  return {
    isVue,
    knowsValueOf: /\bvalueOf\s*[(:]/.test(source.text) || imports(source, QUANTITY_PACKAGES),
    isResultIgnored: isResultIgnored(fn.node, isVue),
    hasFrozenProps: isReact && !isVue && !imports(source, /solid|qwik/) && isComponent(fn),
    observedNames: [...new Set(observed.map(({ identifier }) => identifier.name))],
  };
}

/** The calls whose result the code takes for a promise everywhere, by chaining `then` to it without a check. */
export function promisesIn(subject: FunctionNode): string[] {
  const calls = nodesIn(subject).filter((node) => node.type === 'CallExpression');
  const isChained = ({ parent }: Node): boolean =>
    parent?.type === 'MemberExpression' &&
    !parent.optional &&
    lastName(parent) === 'then' &&
    parent.parent.type === 'CallExpression' &&
    !parent.parent.optional;
  const loose = new Set(calls.filter((call) => !isChained(call)).flatMap(namesOf));
  return calls.flatMap(namesOf).filter((name) => !loose.has(name));
}

/**
 * Whether an object may have a `valueOf` of its own. A fixer's template would never pass if every value might, so there
 * it takes a sign: its name, its file, that it is known to be an object, or that the code converts it on purpose.
 */
export function mayHaveValueOf(comparison: Comparison, { name, shape }: Place): boolean {
  const { thorough, knowsValueOf, converted, hints } = comparison;
  const hint = Object.hasOwn(hints.byName, name) ? hints.byName[name]! : { aliases: [name], properties: [] };
  const isObject = shape !== undefined || hint.properties.length > 0;
  return (
    thorough ||
    knowsValueOf ||
    isObject ||
    hint.aliases.some((alias) => QUANTITY.test(alias) || converted.includes(alias))
  );
}

/** The names in `'' + name` and `name.valueOf`. */
export function convertedIn(subject: FunctionNode): string[] {
  const isEmpty = (node: Node): boolean => node.type === 'Literal' && node.value === '';
  return nodesIn(subject).flatMap((node) => {
    if (node.type === 'MemberExpression' && lastName(node) === 'valueOf') return namesOf(node.object);
    if (node.type !== 'BinaryExpression' || node.operator !== '+') return [];
    return isEmpty(node.left) ? namesOf(node.right) : isEmpty(node.right) ? namesOf(node.left) : [];
  });
}
