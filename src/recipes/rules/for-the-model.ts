import type { Rule } from '../rule.js';

/** Rules whose fix is another form of the same code. A small model follows an example better than a message. */
export const RULES_FOR_THE_MODEL: Rule[] = Object.entries({
  'consistent-return': 'Write `return undefined;` wherever the function now ends without a value.',
  'default-case': 'End the `switch` with `default: break;`.',
  'default-case-last': 'Move the `default` clause to the end of the `switch`.',
  'init-declarations': 'Give the variable its first value where it is declared.',
  'no-await-expression-member': '`(await load()).id` becomes `const loaded = await load();` and `loaded.id`.',
  'no-collapsible-if': '`if (a) { if (b) { run(); } }` becomes `if (a && b) { run(); }`.',
  'no-cond-assign': '`if (a = b())` becomes two statements, `a = b();` and `if (a)`.',
  'no-continue': 'Remove `continue`: negate the condition with `!( )`, and move the rest of the loop into the `if`.',
  'no-inner-declarations': "Move the declaration to the top of the function's body.",
  'no-lone-blocks': 'Remove the braces, and keep what is between them.',
  'no-magic-numbers': 'Put the number in a `const` that says what it is, inside the function.',
  'no-mixed-operators': '`a && b || c` becomes `(a && b) || c`.',
  'no-multi-assign': '`a = b = 1;` becomes two statements, the last name first: `b = 1;` and then `a = 1;`.',
  'no-return-assign': '`return a = 1;` becomes two statements, `a = 1;` and then `return 1;`.',
  'no-useless-catch': 'Remove `try` and `catch`, and keep only the statements of the `try` block.',
  'no-useless-concat': "`'a' + 'b' + c` becomes `'ab' + c`. Keep the other `+` and the quotes.",
  'prefer-for-of': 'Loop with `for (const item of list)`, without the index.',
  'prefer-single-boolean-return': '`if (a > b) return true; return false;` becomes `return a > b;`.',
}).map(([name, howTo]) => ({ names: [name], howTo }));
