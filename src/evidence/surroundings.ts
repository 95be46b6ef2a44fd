import { isVue } from '../frameworks/file-types.js';
import { lastName, nodesIn, type FunctionNode, type Node } from '../syntax/ast.js';
import type { Version } from '../syntax/function-change.js';
import { isReactComponent } from '../syntax/handed-out.js';
import { outerReferences } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { namesOf } from './names-and-literals.js';
import type { Comparison } from './protocol.js';
import { isDomTag } from './standalone.js';

const FORCES_LAYOUT = /^((inner|outer)(Width|Height)|scroll[XY]|page[XY]Offset)$/;

/** The platform's functions that ignore what their callback returns. */
export const IGNORES_RESULTS = /(^|\.)(setTimeout|setInterval|setImmediate|requestAnimationFrame|addEventListener)$/;

/** Vue passes a handler's rejection on to its error hooks. */
function isResultIgnored({ parent, async }: FunctionNode, usesVue: boolean): boolean {
  if (parent.type === 'NewExpression') return lastName(parent.callee) === 'Promise' && !async;
  if (parent.type === 'CallExpression') return IGNORES_RESULTS.test(lastName(parent.callee) ?? '');
  const attribute = parent.type === 'JSXExpressionContainer' ? parent.parent : undefined;
  if (usesVue || attribute?.type !== 'JSXAttribute') return false;
  return /^on[A-Z]/.test(String(attribute.name.name)) && isDomTag(attribute.parent.name);
}

function imports({ program }: Source, packages: RegExp): boolean {
  return program.body.some((node) => node.type === 'ImportDeclaration' && packages.test(node.source.value));
}

/** What the frameworks that a file uses can observe of one function. `usesReact`: the lint rules say so. */
export function frameworkFacts(
  version: Version,
  usesReact: boolean,
): Pick<Comparison, 'usesVue' | 'isResultIgnored' | 'hasFrozenProps' | 'observedNames'> {
  const { source, fn } = version;
  const usesVue = isVue(source.file) || imports(source, /^@?vue/);
  const isReact = usesReact || imports(source, /^(p?react|next)($|[/-])/) || /\sclassName=/.test(source.text);
  // Svelte's runes and Vue's destructured props compile a plain name to a read that subscribes.
  const hasReactiveNames = /\.(vue|svelte(\.[jt]s)?)$/.test(source.file);
  const observed = outerReferences(source, fn).filter(({ identifier, resolved }) =>
    resolved?.defs.length ? hasReactiveNames : FORCES_LAYOUT.test(identifier.name),
  );
  return {
    usesVue,

    isResultIgnored: isResultIgnored(fn.node, usesVue),
    hasFrozenProps: isReact && !usesVue && !imports(source, /solid|qwik/) && isReactComponent(fn),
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
