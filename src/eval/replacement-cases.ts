import type { Case } from './case.js';

/** A banned piece of code at four sites, beside the helper that is to take its place. */
function of(
  name: string,
  selector: string,
  message: string,
  helper: string,
  site: (value: string) => string,
  right: (value: string) => string,
): Case {
  const values = ['first', 'second', 'third', 'fourth'];
  const functions = (write: typeof site): string[] =>
    values.map((value) => `export const ${name}_${value} = (${value}: string, all: object) => [${write(value)}, all];`);
  const escaped = functions(right).map((line) => line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return {
    name,
    kind: 'replacement',
    rule: 'no-restricted-syntax',
    options: { selector: `ArrowFunctionExpression ${selector}`, message },
    code: `${[helper, ...functions(site)].join('\n')}\n`,
    probes: [],
    expected: new RegExp(escaped.join('\n')),
  };
}

export const REPLACEMENT_CASES: Case[] = [
  of(
    'hasKey',
    "BinaryExpression[operator='in']",
    'The in operator also sees inherited keys. Call hasOwnKey.',
    'export function hasOwnKey(object: object, key: string): boolean { return Object.hasOwn(object, key); }',
    (value) => `${value} in all`,
    (value) => `hasOwnKey(all, ${value})`,
  ),
  of(
    'notice',
    "CallExpression[callee.name='notify']",
    'notify is going away. Failures are shown with showError.',
    'export function showError(message: string): number { return message.length; }\nexport function notify(notice: { level: string; message: string }): number { return notice.message.length; }',
    (value) => `notify({ level: 'error', message: ${value} })`,
    (value) => `showError(${value})`,
  ),
  of(
    'parsed',
    "NewExpression[callee.name='Date']",
    'Dates from the server must go through parseTimestamp.',
    'export function parseTimestamp(text: string): Date { return new Date(`${text}Z`); }',
    (value) => `new Date(${value})`,
    (value) => `parseTimestamp(${value})`,
  ),
];
