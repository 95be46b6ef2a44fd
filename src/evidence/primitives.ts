import type { Literal } from './protocol.js';

export type Primitive = Literal | undefined;

const STRINGS = ['', 'a', 'abc', '0', '1', '12', '-1', '1.5', '010', '0x1f', ' a ', 'a,b', 'Ab c', 'a/b.c?d=e', 'é😀'];
const NUMBERS = [0, 1, -1, 2, 3, 7, 0.5, -2.5, 100, 255, 0x7654321f, NaN, -0];

/** Values that `==` confuses with each other. */
export const LOOSELY_EQUAL: Primitive[][] = [
  [null, undefined],
  [0, '', '0', false],
  [1, '1', true],
];

/** A literal, and the values on either side of it. */
export function around(literal: Literal): Primitive[] {
  if (typeof literal === 'number') return [literal, literal + 1, literal - 1, String(literal)];
  if (typeof literal !== 'string') return [literal];
  return [literal, `${literal}x`, `x${literal}`, `a${literal}b${literal}c`, literal.toUpperCase()];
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
