import type { Literal } from './names-and-literals.js';

export type Primitive = Literal | undefined;

const SENTENCE = 'The quick Brown fox, 42 years old, jumps over_the-lazy DOG. ';
const STRINGS = [
  ...['', 'a', 'abc', '0', '1', '12', '-1', '1.5', '010', '0x1f', ' a ', 'a,b', 'Ab c', 'a/b.c?d=e', 'é😀'],
  ...['😀', 'camelCaseID', 'constructor', 'a\nb\n', '$&', '2024-01-01', SENTENCE],
];
const NUMBERS = [0, 1, -1, 2, 3, 7, 0.5, -2.5, 100, 255, 0x7654321f, NaN, -0, 2 ** 31 + 0.5, 1704074400000, -(2 ** 33)];
const LENGTHS = [12, 33, 130];
const LONGEST = 1100;

/** Values that show a mistake only when several of them meet: those that `==` confuses, NaN, and letter case. */
export const THEMES: Primitive[][] = [
  [null, undefined],
  [0, '', '0', false],
  [1, '1', true],
  [NaN],
  ['ab', 'Ab', 'AB', 'b', 9, 10],
];

export function textOfLength(length: number): string {
  return ''.padEnd(length, SENTENCE);
}

/** Lengths for lists and texts: just past each number in the code, that number itself, and some others. */
export function lengthsFor(literals: Literal[]): number[] {
  const own = literals.filter((value): value is number => Number.isInteger(value) && Number(value) >= 3);
  return [...new Set([...own.flatMap((value) => [value + 1, value]), ...LENGTHS])].filter((value) => value <= LONGEST);
}

/** A literal, and the values on either side of it. */
export function around(literal: Literal): Primitive[] {
  if (typeof literal === 'number') return [literal, literal + 1, literal - 1, literal + 0.5, String(literal)];
  if (typeof literal !== 'string') return [literal];
  return [
    literal,
    `${literal}x`,
    `x${literal}`,
    `a${literal}b${literal}c`,
    literal.toUpperCase(),
    literal.toLowerCase(),
  ];
}

export interface Primitives {
  strings: Primitive[];
  numbers: Primitive[];
  all: Primitive[];
}

export function primitivesFor(literals: Literal[]): Primitives {
  const own = literals.flatMap(around);
  const strings = [...new Set([...STRINGS, ...own.filter((value) => typeof value === 'string')])];
  const numbers = [...NUMBERS, ...own.filter((value) => typeof value === 'number' && !NUMBERS.includes(value))];
  return { strings, numbers, all: [undefined, null, true, false, ...numbers, ...strings] };
}
