import ts from 'typescript';
import type { Case } from './case.js';

export const COMPILER_OPTIONS = {
  strict: true,
  target: 'es2022',
  lib: ['es2022'],
  module: 'preserve',
  types: [],
  noEmit: true,
};

function of(name: string, rule: string, expected: RegExp, lines: string[]): Case {
  return {
    name,
    kind: 'type',
    rule: `@typescript-eslint/${rule}`,
    code: `${lines.join('\n')}\n`,
    probes: [],
    expected,
  };
}

export const TYPED_CASES: Case[] = [
  of('mailTo', 'no-explicit-any', /\(recipient: Contact\)/, [
    'export interface Contact { name: string; email: string }',
    'export interface Customer extends Contact { orders: number }',
    'export interface Supplier extends Contact { terms: string }',
    'export interface Product { name: string; price: number }',
    '',
    'function mailTo(recipient: any) {',
    '  return `${recipient.name} <${recipient.email}>`;',
    '}',
    '',
    'export const header = (from: Supplier, to: Customer) => [mailTo(from), mailTo(to)];',
  ]),
  // `Margin` would compile here too.
  of('area', 'no-explicit-any', /\(size: Size\)/, [
    'export interface Margin { width: number; height: number }',
    'export interface Size { width: number; height: number }',
    'export interface Photo { url: string; width: number; height: number }',
    'export interface Screen { dpi: number; width: number; height: number }',
    '',
    'function area(size: any) {',
    '  return size.width * size.height;',
    '}',
    '',
    'export const fills = (photo: Photo, screen: Screen) => area(photo) >= area(screen);',
  ]),
  of('ship', 'no-explicit-any', /interface (\w+) \{[^]*\(address: \1\)/, [
    'function ship(address: any) {',
    '  return [address.recipient, address.street, address.postalCode, address.city].join();',
    '}',
    '',
    "export const home = ship({ recipient: 'Ann', street: 'Elm Row', postalCode: '1010', city: 'Graz', floor: 2 });",
    "export const work = ship({ recipient: 'Ann', street: 'Quay', postalCode: '8020', city: 'Graz', company: 'Acme' });",
  ]),
  of('summarize', 'explicit-function-return-type', /interface (\w+) \{[^]*\): \1 \{/, [
    'export function summarize(prices: number[], currency: string) {',
    '  const highest = Math.max(...prices);',
    '  return {',
    '    numberOfItems: prices.length,',
    '    cheapestPrice: Math.min(...prices),',
    '    highestPrice: highest,',
    '    currencyCode: currency.toUpperCase(),',
    '    qualifiesForFreeShipping: highest > 50,',
    '    formattedPrice: `${highest} ${currency}`,',
    '  };',
    '}',
  ]),
  of('entry', 'no-explicit-any', /<TKey, (\w+)>\(key: TKey, payload: \1\)/, [
    'export function entry<TKey>(key: TKey, payload: any) {',
    '  return { key, payload };',
    '}',
    '',
    "export const width = entry('title', 'Home').payload.length;",
  ]),
];

/** Goes by the file alone: it compiles, to the same JavaScript, with no `any` and with the type that is wanted. */
export function isRightlyTyped({ code: original, expected }: Case, file: string, code: string): boolean {
  const { options } = ts.convertCompilerOptionsFromJson(COMPILER_OPTIONS, '.');
  const emitted = (text: string): string => ts.transpile(text, { ...options, noEmit: false });
  return (
    emitted(code) === emitted(original) &&
    !/\bany\b/.test(code) &&
    expected!.test(code) &&
    ts.getPreEmitDiagnostics(ts.createProgram([file], { ...options, skipLibCheck: true })).length === 0
  );
}
