import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import type { TypeChoice } from '../protocol.js';
import { containsAny, membersOf } from '../type-facts.js';
import type { TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { replacing } from './derived-types.js';
import { accessesAt } from './shapes.js';
import { namesAround, wordsOf } from './type-name-ideas.js';
import { exportedTypes, MIN_TELLING_SIZE, TypeNames } from './type-names.js';

const MAX_OFFERED = 3;
/** A stored row has all the keys of a `CustomerInput`, and is none. */
const ROLE = /^(input|params|dto|request|payload|options|props|form|update|insert)$/;

function requiredKeys(type: TS.Type): number {
  return type.getProperties().filter(({ flags }) => !(flags & ts.SymbolFlags.Optional)).length;
}

function descendsFrom(value: TS.Type, type: TS.Type): boolean {
  const parents = value.isIntersection() ? value.types : (value.getBaseTypes() ?? []);
  return membersOf(type).includes(value) || parents.some((parent) => descendsFrom(parent, type));
}

/** The project's types that hold every value which arrives, and have all that the code reads. The fullest come first. */
export function existingTypes(
  program: TypedProgram,
  site: TypeSite,
  objects: TS.Type[],
  nullish: TS.Type[],
): TypeChoice[] {
  const { checker } = program;
  const read = accessesAt(program, site).map(({ name }) => name.text);
  const near = new TypeNames(program, site.node).typesOfFile.map(([, symbol]) => symbol);
  const isGeneric = ({ declarations = [] }: TS.Symbol): boolean =>
    declarations.some((node) => (node as TS.InterfaceDeclaration).typeParameters);
  const fits = (type: TS.Type): boolean =>
    !containsAny(program, type) &&
    requiredKeys(type) > 0 &&
    read.every((key) => type.getProperty(key)) &&
    objects.every((value) => checker.isTypeAssignableTo(value, type));
  const words = Object.values(namesAround(site.node)).flatMap((name) => wordsOf(name ?? ''));
  // A `Margin` and a `Size` both have a width and a height, and a small model takes whichever comes first.
  const isSaid = (word: string): boolean => words.includes(word) || words.includes(`${word}s`);
  const isRelated = (name: string, type: TS.Type): boolean =>
    objects.some((value) => descendsFrom(value, type)) ||
    (!wordsOf(name).some((word) => ROLE.test(word) && !isSaid(word)) &&
      (wordsOf(name).some(isSaid) || requiredKeys(type) >= MIN_TELLING_SIZE));
  return unique([...near, ...exportedTypes(program)])
    .filter((symbol) => !isGeneric(symbol) && !(symbol.flags & ts.SymbolFlags.Class))
    .map((symbol) => ({ name: symbol.name, type: checker.getDeclaredTypeOfSymbol(symbol) }))
    .filter(({ name, type }) => isRelated(name, type) && fits(type))
    .sort((a, b) => b.type.getProperties().length - a.type.getProperties().length)
    .slice(0, MAX_OFFERED)
    .flatMap(({ name, type }) =>
      replacing(program, site, (builder) => builder.writerAt(site.node).write(type, ...nullish)).map(({ edits }) => ({
        kind: 'existing' as const,
        name,
        members: type.getProperties().map((property) => property.name),
        edits,
      })),
    );
}
