import { canonicalRule } from '../result/rule-names.js';

/** A function's body before and after a fix. Its parameters are `item` and `list`. */
type Bodies = [before: string, after: string];

/** Each shows the step that small models get wrong: the order of writes, a value read again, a line left out. */
export const WORKED_EXAMPLES: Record<string, Bodies> = {
  'consistent-return': ['if (item) {\n  return list;\n}', 'if (item) {\n  return list;\n}\nreturn undefined;'],
  'no-cond-assign': [
    'let next;\nif (next = item.next) {\n  list.push(next);\n}',
    'const next = item.next;\nif (next) {\n  list.push(next);\n}',
  ],
  'no-continue': [
    'for (const row of list) {\n  if (row.size < 2) {\n    continue;\n  }\n  item.add(row);\n}\nreturn item;',
    'for (const row of list) {\n  if (!(row.size < 2)) {\n    item.add(row);\n  }\n}\nreturn item;',
  ],
  'no-lone-blocks': ['{\n  list.push(item);\n}\nreturn list;', 'list.push(item);\nreturn list;'],
  'no-multi-assign': [
    'item.first = item.last = null;\nreturn list;',
    'item.last = null;\nitem.first = null;\nreturn list;',
  ],
  'no-nested-ternary': [
    "list.push(item > 9 ? 'large' : item ? 'small' : 'empty');",
    "const otherwise = item ? 'small' : 'empty';\nlist.push(item > 9 ? 'large' : otherwise);",
  ],
  'no-return-assign': ['return item.children = list;', 'item.children = list;\nreturn list;'],
};

/** A small model follows an example better than advice. */
export function workedExampleFor(ruleId: string): { before: string; after: string } | undefined {
  const rule = canonicalRule(ruleId);
  if (!Object.hasOwn(WORKED_EXAMPLES, rule)) return undefined;
  const [before, after] = WORKED_EXAMPLES[rule]!.map(
    (body) => `function update(item, list) {\n${body.replace(/^/gm, '  ')}\n}`,
  ) as Bodies;
  return { before, after };
}
