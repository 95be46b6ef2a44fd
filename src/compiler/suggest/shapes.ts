import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import { accessOn, assignedTo } from '../nodes.js';
import { hasObjectFlag, isNullish, membersOf, widened } from '../type-facts.js';
import { elementReadsAt } from '../outflows.js';
import { isWhole, readsOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { propertyKey, type TypeWriter } from './type-writer.js';

const MAX_MEMBERS = 16;

/** The properties of an interface that has no name yet, each with the types that it must hold. */
export type MergedKeys = Map<string, { types: TS.Type[]; isOptional: boolean }>;

/** An object that is written out where it is made, and is no function. */
export function isUnnamedObject(type: TS.Type): boolean {
  return (
    hasObjectFlag(type, ts.ObjectFlags.Anonymous) &&
    !type.aliasSymbol &&
    type.getCallSignatures().length === 0 &&
    type.getConstructSignatures().length === 0
  );
}

/** Where code names a key of the site's value, or of an element if the site is that of `any[]`. */
export function accessesAt(program: TypedProgram, site: TypeSite): TS.PropertyAccessExpression[] {
  const reads = isWhole(site) ? readsOf(program, site.holder) : elementReadsAt(program, site);
  return reads.flatMap((read) => accessOn(read) ?? []);
}

function keysOf(types: TS.Type[]): string[] {
  return unique(types.flatMap((type) => type.getProperties().map(({ name }) => name)));
}

export function shapeOf(program: TypedProgram, objects: TS.Type[], keys = keysOf(objects)): MergedKeys {
  return new Map(
    keys.map((key) => {
      const found = objects.flatMap((type) => type.getProperty(key) ?? []);
      const isOptional = found.length < objects.length || found.some(({ flags }) => flags & ts.SymbolFlags.Optional);
      const types = found.map((property) => program.checker.getTypeOfSymbol(property));
      return [key, { types: types.map((type) => (isNullish(type) ? type : widened(program, type))), isOptional }];
    }),
  );
}

/** All that small unnamed objects have and are given later. Of others, such as a table's rows, only what the code reads. */
export function shapeAt(program: TypedProgram, site: TypeSite, objects: TS.Type[]): MergedKeys {
  const accesses = accessesAt(program, site);
  const read = unique(accesses.map(({ name }) => name.text));
  const all = unique([...keysOf(objects), ...read]);
  const keys = objects.every(isUnnamedObject) && all.length <= MAX_MEMBERS ? all : read;
  const shape = shapeOf(program, objects, keys);
  for (const access of accesses) {
    const value = assignedTo(access);
    if (value) shape.get(access.name.text)!.types.push(widened(program, program.typeOf(value)));
  }
  return shape;
}

/** A line for each property. Nothing, if one of them cannot be written, or the interface would say too little. */
export function writeMembers(shape: MergedKeys, writer: TypeWriter): string[] | undefined {
  const members = [...shape].map(([key, { types, isOptional }]) => {
    const isKnown = types.flatMap(membersOf).some((type) => !isNullish(type)) && !key.startsWith('__');
    const text = isKnown ? writer.write(...unique(types)) : undefined;
    const type = isOptional ? text?.replace(/ \| undefined$/, '') : text;
    return type && `${propertyKey(key, writer.quote)}${isOptional ? '?' : ''}: ${type}`;
  });
  const isWorthAName = members.length > 0 && members.length <= MAX_MEMBERS && !members.includes(undefined);
  return isWorthAName ? (members as string[]) : undefined;
}
