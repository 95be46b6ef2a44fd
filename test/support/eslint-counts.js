import { Linter } from 'eslint';
import { builtinRules } from 'eslint/use-at-your-own-risk';
import ts from 'typescript-eslint';

const complexity = builtinRules.get('complexity');

/** What ESLint's own `complexity` rule says of every function, as `{ start, end, complexity }`. The tests and the bench hold our count to it. */
export function eslintCounts(file, text) {
  const linter = new Linter();
  const counts = [];
  const probe = {
    create(context) {
      const report = ({ node, data }) =>
        counts.push({ start: node.range[0], end: node.range[1], complexity: data.complexity });
      return complexity.create(Object.create(context, { report: { value: report }, options: { value: [0] } }));
    },
  };
  const languageOptions = /\.tsx?$/.test(file)
    ? { parser: ts.parser }
    : { parserOptions: { ecmaFeatures: { jsx: true } } };
  const config = {
    files: ['**/*.{js,mjs,cjs,jsx,ts,tsx}'],
    languageOptions,
    linterOptions: { noInlineConfig: true },
    plugins: { probe: { rules: { probe } } },
    rules: { 'probe/probe': 1 },
  };
  const fatal = linter.verify(text, config, `file.${file.split('.').at(-1)}`).find((message) => message.fatal);
  if (fatal) throw new Error(`${file}: ${fatal.message}`);
  return counts;
}

export function sortedCounts(counts) {
  return counts.map(({ start, end, complexity }) => `${start}-${end}: ${complexity}`).sort();
}
