import path from 'node:path';
import { Linter } from 'eslint';
import { builtinRules } from 'eslint/use-at-your-own-risk';
import ts from 'typescript-eslint';
import vueParser from 'vue-eslint-parser';

const THRESHOLD = 10;
const complexity = builtinRules.get('complexity');
const WHOLE_FILE = { start: { line: 0, column: 0 }, end: { line: Infinity, column: 0 } };

/** A method's name and `async` lie outside its function's node, and rules report a property's function at its key. */
function describeFunction(node, sourceCode) {
  const { parent } = node;
  const member = parent.value === node ? parent : node;
  const isMethod = parent.type === 'MethodDefinition' || parent.method;
  return { loc: member.loc, text: sourceCode.getText(isMethod ? member : node) };
}

/**
 * A file's complex functions and import declarations. The count is that of our ESLint's `complexity` rule, so that the
 * repo's ESLint version and disable comments do not matter. A file that does not parse counts as one complex function.
 */
export function readSyntax(file, text) {
  const found = { complex: [], imports: [] };
  const probe = {
    create(context) {
      const report = ({ node }) => found.complex.push(describeFunction(node, context.sourceCode));
      return {
        ...complexity.create(
          Object.create(context, { report: { value: report }, options: { value: [THRESHOLD - 1] } }),
        ),
        'ImportDeclaration, TSImportEqualsDeclaration': ({ loc }) => found.imports.push({ loc }),
      };
    },
  };
  const extension = path.extname(file);
  const config = {
    files: [`*${extension}`],
    languageOptions:
      extension === '.vue' ? { parser: vueParser, parserOptions: { parser: ts.parser } } : { parser: ts.parser },
    linterOptions: { noInlineConfig: true },
    plugins: { probe: { rules: { probe } } },
    rules: { 'probe/probe': 1 },
  };
  const messages = new Linter().verify(text, config, `file${extension}`);
  return messages.some(({ fatal }) => fatal) ? { complex: [{ loc: WHOLE_FILE, text }], imports: [] } : found;
}

/** Whether a message starts in one of the nodes. Its columns count from 1, and a node's from 0. */
export function startsIn(nodes, { line, column }) {
  const offsetFrom = (position) => line - position.line || column - 1 - position.column;
  return nodes.some(({ loc }) => offsetFrom(loc.start) >= 0 && offsetFrom(loc.end) < 0);
}
