import type { Reference, Scope, Variable } from '@typescript-eslint/scope-manager';
import { contains, spanOf, type Node } from './ast.js';
import type { MeasuredFunction } from './functions.js';
import type { Source } from './source.js';

function scopesIn(source: Source, fn: MeasuredFunction): Scope[] {
  const { scopes } = source.scopes;
  return fn === source.topLevel
    ? scopes
    : scopes.filter(({ block }) => block.type !== 'Program' && contains(fn, spanOf(block)));
}

/** The variables that a function and the functions inside it declare. */
export function variablesIn(source: Source, fn: MeasuredFunction): Variable[] {
  return scopesIn(source, fn).flatMap((scope) => scope.variables.filter((variable) => variable.defs.length > 0));
}

const knownReferences = new WeakMap<MeasuredFunction, Reference[]>();

/** A function's uses of values that are declared outside it, or nowhere. */
export function outerReferences(source: Source, fn: MeasuredFunction): readonly Reference[] {
  const known = knownReferences.get(fn);
  if (known) return known;
  const inner = new Set(scopesIn(source, fn));
  const references = [...inner]
    .flatMap((scope) => scope.references)
    .filter(
      (reference) =>
        reference.isValueReference !== false && !(reference.resolved && inner.has(reference.resolved.scope)),
    );
  knownReferences.set(fn, references);
  return references;
}

/** Every name that a new variable in this function could shadow, capture or collide with. */
export function namesInScope(source: Source, fn: MeasuredFunction): Set<string> {
  const inner = scopesIn(source, fn);
  const names = new Set(inner.flatMap((scope) => scope.references.map(({ identifier }) => identifier.name)));
  const visible = [...inner];
  for (let scope = inner[0]?.upper; scope; scope = scope.upper) visible.push(scope);
  for (const variable of visible.flatMap((scope) => scope.variables))
    if (variable.defs.length > 0) names.add(variable.name);
  return names;
}

export function occurrencesOf(variable: Variable): Node[] {
  return [...new Set<Node>([...variable.identifiers, ...variable.references.map(({ identifier }) => identifier)])];
}

/** The variable of this function that is declared or used at an offset. */
export function variableAt(source: Source, fn: MeasuredFunction, offset: number): Variable | undefined {
  return variablesIn(source, fn).find((variable) => occurrencesOf(variable).some((node) => node.range[0] === offset));
}

export function topLevelVariables({ scopes }: Source): Variable[] {
  return scopes.scopes.find(({ type }) => type === 'module')?.variables ?? [];
}

const knownVariables = new WeakMap<Source, Map<Node, Variable | null>>();

export function variableOf(source: Source, name: Node): Variable | null | undefined {
  if (!knownVariables.has(source)) {
    const references = source.scopes.scopes.flatMap((scope) => scope.references);
    knownVariables.set(source, new Map(references.map(({ identifier, resolved }) => [identifier, resolved])));
  }
  return knownVariables.get(source)!.get(name);
}
