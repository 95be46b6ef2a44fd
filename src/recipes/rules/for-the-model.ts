import type { Rule } from '../rule.js';

/** Rules whose fix is another form of the same code. A small model that reads only the message often changes nothing. */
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
  'no-multi-assign': 'Write each assignment as a statement of its own, the rightmost first.',
  'no-return-assign': 'Make the assignment a statement of its own, and return its value on the next line.',
  'no-useless-catch': 'Remove `try` and `catch`, and keep only the statements of the `try` block.',
  'no-useless-concat': 'Join the string literals that stand side by side into one literal.',
  'prefer-for-of': 'Loop with `for (const item of list)`, without the index.',
  'prefer-single-boolean-return': 'Return the condition itself, in place of the `if`.',
}).map(([name, howTo]) => ({ names: [name], howTo }));
