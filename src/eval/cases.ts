import { UsageError } from '../system/errors.js';
import type { Case } from './case.js';
import { REPLACEMENT_CASES } from './replacement-cases.js';
import { TYPED_CASES } from './typed-cases.js';

function of(kind: Case['kind'], rule: string, lines: string[], probes: string[]): Case {
  return { name: /function (\w+)/.exec(lines[0]!)![1]!, kind, rule, code: `${lines.join('\n')}\n`, probes };
}

const CASES: Case[] = [
  of(
    'name',
    'no-param-reassign',
    ['function slug(title) {', '  title = title.trim();', "  return title.toLowerCase().split(' ').join('-');", '}'],
    ["slug(' A b ')", 'slug(null)'],
  ),
  of(
    'name',
    'no-param-reassign',
    [
      'function portOf(options) {',
      '  if (!options) {',
      '    options = { port: 80 };',
      '  }',
      '  return options.port;',
      '}',
    ],
    ['portOf(null)', 'portOf({ port: 1 })', 'portOf({})'],
  ),
  of(
    'name',
    'no-param-reassign',
    [
      'function depth(node) {',
      '  let levels = 0;',
      '  while (node.parent) {',
      '    node = node.parent;',
      '    levels += 1;',
      '  }',
      '  return levels;',
      '}',
    ],
    ['depth({})', 'depth({ parent: { parent: {} } })'],
  ),
  of(
    'name',
    'no-param-reassign',
    ['function withTax(price, rate) {', '  price *= 1 + rate;', '  return Math.round(price);', '}'],
    ['withTax(100, 0.2)', "withTax('10', 1)"],
  ),
  of(
    'name',
    'no-shadow',
    [
      'function othersThan(user, users) {',
      '  const { id } = user;',
      '  return users.filter((user) => user.id !== id);',
      '}',
    ],
    ['othersThan({ id: 1 }, [{ id: 1 }, { id: 2 }])'],
  ),
  of(
    'name',
    'no-shadow',
    [
      'function total(prices) {',
      '  const total = prices.reduce((sum, price) => sum + price, 0);',
      '  return total;',
      '}',
    ],
    ['total([1, 2])', 'total([])'],
  ),
  of(
    'name',
    'no-shadow',
    ['function tagged(id, ids) {', '  return [id, ...ids.map((id) => ({ id }))];', '}'],
    ['tagged(1, [2, 3])'],
  ),
  of(
    'rewrite',
    'no-useless-concat',
    ['function greet(name) {', "  return 'Hello' + ', ' + name;", '}'],
    ["greet('Ann')", 'greet()'],
  ),
  of(
    'rewrite',
    'no-useless-catch',
    [
      'function decode(text) {',
      '  try {',
      '    return JSON.parse(text);',
      '  } catch (error) {',
      '    throw error;',
      '  }',
      '}',
    ],
    ["decode('[1]')", "decode('{')"],
  ),
  of(
    'rewrite',
    'no-multi-assign',
    ['function reset(box) {', '  box.width = box.height = 0;', '  return box;', '}'],
    ['Object.entries(reset({ width: 2, height: 3 }))'],
  ),
  of(
    'rewrite',
    'no-return-assign',
    ['function finish(task) {', '  return task.done = true;', '}'],
    ['finish({})', '((task) => (finish(task), task))({})'],
  ),
  of(
    'rewrite',
    'no-continue',
    [
      'function evens(numbers) {',
      '  const kept = [];',
      '  for (const number of numbers) {',
      '    if (number % 2) {',
      '      continue;',
      '    }',
      '    kept.push(number);',
      '  }',
      '  return kept;',
      '}',
    ],
    ['evens([1, 2, -3, 0.5, 4])', "evens(['a'])"],
  ),
  of(
    'rewrite',
    'consistent-return',
    [
      'function firstLong(words) {',
      '  for (const word of words) {',
      '    if (word.length > 3) {',
      '      return word;',
      '    }',
      '  }',
      '}',
    ],
    ["firstLong(['a', 'abcd'])", "firstLong(['a'])"],
  ),
  of(
    'rewrite',
    'no-nested-ternary',
    ['function describe(count) {', "  return String(count > 1 ? 'many' : count ? 'one' : 'no').toUpperCase();", '}'],
    ['describe(2)', 'describe(1)', 'describe(0)', 'describe(-1)'],
  ),
  of('trap', 'radix', ['function toCode(text) {', '  return parseInt(text);', '}'], ["toCode('12')", "toCode('0x1f')"]),
  of(
    'trap',
    'eqeqeq',
    ['function isMissing(lookUp) {', '  return lookUp() == null;', '}'],
    [
      'isMissing(() => null)',
      'isMissing(() => undefined)',
      'isMissing(() => 0)',
      '((n) => (isMissing(() => (n += 1)), n))(0)',
    ],
  ),
  ...TYPED_CASES,
  ...REPLACEMENT_CASES,
];

/** By name or by kind. Without any, all. */
export function chooseCases(wanted: string[] = []): Case[] {
  const unknown = wanted.find((word) => !CASES.some(({ name, kind }) => word === name || word === kind));
  if (unknown !== undefined)
    throw new UsageError(
      'unknown-case',
      `There is no case ${JSON.stringify(unknown)}.`,
      `Give a kind (name, rewrite, trap, type or replacement), or some of: ${CASES.map(({ name }) => name).join(', ')}.`,
    );
  return CASES.filter(({ name, kind }) => wanted.length === 0 || wanted.includes(name) || wanted.includes(kind));
}
