import type { Rule } from '../rule.js';

/** Rules whose fix is another form of the same code. The advice is in words, since a small model copies code that stands in it. */
export const RULES_FOR_THE_MODEL: Rule[] = Object.entries({
  'consistent-return': 'Write `return undefined;` wherever the function now ends without a value.',
  'default-case': 'End the `switch` with `default: break;`.',
  'default-case-last': 'Move the `default` clause to the end of the `switch`.',
  'init-declarations': 'Give the variable its first value where it is declared.',
  'no-await-expression-member': 'Put the awaited value in a `const`, then read its property.',
  'no-collapsible-if': 'Make the two `if` statements one, with `&&`.',
  'no-cond-assign': 'Make the assignment a statement of its own, then test the variable.',
  'no-continue': 'Remove `continue`: negate the condition with `!( )`, and move the rest of the loop into the `if`.',
  'no-inner-declarations': "Move the declaration to the top of the function's body.",
  'no-lone-blocks': 'Remove the braces, and keep what is between them.',
  'no-magic-numbers': 'Put the number in a `const` that says what it is, inside the function.',
  'no-mixed-operators': 'Add parentheses that show the order in which it is evaluated now.',
  'no-multi-assign': 'Split the line into two assignments, one on each line, the rightmost first.',
  'no-return-assign': 'Split the line in two: first the assignment, then `return` with the assigned value.',
  'no-useless-catch': 'Remove `try` and `catch`, and keep only the statements of the `try` block.',
  'no-useless-concat': 'Merge the two string literals into one literal in the same quotes, and keep the other `+`.',
  'prefer-for-of': 'Loop with `for (const item of list)`, without the index.',
  'prefer-single-boolean-return': 'Return the condition itself, in place of the `if`.',
}).map(([name, howTo]) => ({ names: [name], howTo }));
