import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isMentioned, removableNode, removeDeclarations } from '../../src/recipes/unused-declarations.js';
import { applyEdits } from '../../src/syntax/edits.js';
import { detectStyle } from '../../src/syntax/file-style.js';
import { topLevelVariables } from '../../src/syntax/scope.js';
import { Source } from '../../src/syntax/source.js';

const name = fc.record({ isUsed: fc.boolean(), prefix: fc.constantFrom('', 'type ', 'old as ') });
const statement = fc.record({
  first: fc.option(name),
  isNamespace: fc.boolean(),
  named: fc.array(name, { minLength: 1, maxLength: 5 }),
  gaps: fc.array(fc.constantFrom('', ' ', '\n  ', ' /* note */ ', ' // note\n  '), { minLength: 6, maxLength: 6 }),
  comma: fc.constantFrom('', ','),
  end: fc.constantFrom(';\n', '\n', '; ', '; // note\n', ';\n\n'),
});

/** The text of some imports, and the names that the code below them uses. */
function write(statements, lineEnd) {
  const used = [];
  let count = 0;
  const local = ({ isUsed }) => {
    count += 1;
    if (isUsed) used.push(`n${count}`);
    return `n${count}`;
  };
  const imports = statements.map(({ first, isNamespace, named, gaps, comma, end }, index) => {
    const head = first ? `${local(first)}, ` : '';
    const rest = isNamespace
      ? `* as ${local(named[0])}`
      : `{${named.map((each, at) => gaps[at] + each.prefix + local(each)).join(',')}${comma}${gaps[5]}}`;
    return `import ${head}${rest} from 'm${index}'${end}`;
  });
  const uses = used.map((each) => `typeof ${each}`).join(', ');
  return { used, text: `${imports.join('')}export type All = [${uses}];\n`.replaceAll('\n', lineEnd) };
}

const importsOf = (source) => topLevelVariables(source).filter(({ defs }) => defs[0].type === 'ImportBinding');
const bindingOf = (source) => (variable) =>
  `${variable.name} ${variable.defs[0].parent.source.value} ${source.text.slice(...variable.defs[0].node.range)}`;

test('whatever is removed from a list of imports, the rest parses and binds exactly the used names', () => {
  const files = fc.tuple(fc.array(statement, { minLength: 1, maxLength: 3 }), fc.constantFrom('\n', '\r\n'));
  fc.assert(
    fc.property(files, ([statements, lineEnd]) => {
      const { text, used } = write(statements, lineEnd);
      const source = new Source('a.ts', text);
      const isUsed = (variable) => used.includes(variable.name);
      const unused = importsOf(source).filter((variable) => !isUsed(variable));
      const edits = removeDeclarations({ source, style: detectStyle(source) }, unused.map(removableNode));

      const result = new Source('a.ts', applyEdits(text, edits));

      expect(importsOf(result).map(bindingOf(result))).toEqual(importsOf(source).filter(isUsed).map(bindingOf(source)));
      // `import {} from 'm'` would still load the module.
      expect(result.program.body.filter(({ specifiers, source: from }) => from && !specifiers.length)).toEqual([]);
      expect(result.text.replaceAll(lineEnd, '')).not.toMatch(/[\r\n]/);
    }),
    { seed: 1, numRuns: 400 },
  );
});

// Many ESLint configs do not see a template's uses.
test.for([
  ['UserCard', '<template><user-card /></template>', true],
  ['vFocus', '<template><input v-focus /></template>', true],
  ['color', '<style>b { color: v-bind(color) }</style>', true],
  ['color', '<template><b class="color" /></template><style>b { color: red }</style>', false],
])('%s in %s is a use: %s', ([local, markup, isUse]) => {
  const source = new Source('a.vue', `<script setup>\nimport ${local} from 'm';\n</script>\n${markup}`);
  expect(isMentioned(source, local, [])).toBe(isUse);
});
