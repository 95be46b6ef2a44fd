import vm from 'node:vm';
import ts from 'typescript';

// A file is a list of blocks. Each function has one finding, and returns its own label, which stands for its fix.

const APART = '  // Apart.\n  // Further apart.\n';
const BODIES = [
  (label) => `  let total = a;\n${APART}  return [total, '${label}'];\n`,
  (label) => `  if (a) return a;\n${APART}  return [a, '${label}'];\n`,
];
const REASSIGNS = '  total += 1;\n';

export const HEADER = 'export const cases = [];';
export const blocksOf = (text) => text.trimEnd().split('\n\n');
export const textOf = (blocks) => `${blocks.join('\n\n')}\n`;

export const named = (label, pick) => `export function ${label}(a) {\n${BODIES[pick % 2](label)}}`;
/** These differ only in their labels, so their findings' ids differ only by their order. */
export const lookAlike = (label) => `cases.push((a) => {\n${BODIES[0](label)}});`;

/** Its fix clears suppressed findings in the files that use it. */
export const untyped = (label) => `export function ${label}(): any {\n${APART}  return { label: '${label}' };\n}`;
/** One fix removes a name, and another sorts the rest. */
export const imports = (label) =>
  `import { trim as trim${label}, pad as pad${label}, LIMIT as LIMIT${label} } from './lib';\nexport const ${label} = [trim${label}, pad${label}, '${label}'];`;
/** Only a proposal fixes it. */
export const loose = (label) => `export function ${label}(a) {\n${APART}  return [a == 2, '${label}'];\n}`;
export const LIB = 'export const trim = 1;\nexport const pad = 2;\nexport const LIMIT = 3;\n';

/** A file that reads what each untyped function of these files returns. */
export function usersOf(files) {
  const uses = Object.entries(files).flatMap(([file, text]) =>
    [...text.matchAll(/function (\w+)\(\)/g)].map(
      ([, name]) => `import { ${name} } from './${file.slice(0, -3)}';\nexport const of${name} = ${name}().label;\n`,
    ),
  );
  return `${uses.join('')}export {};\n`;
}

export const labelOf = (block) => /'(f\d+)'/.exec(block)?.[1];
export const isFixed = (block) =>
  /const total|if \(a\) \{|function \w+\(\)(?!: any)|^import (?!.*LIMIT)|a === 2/.test(block);
export const isProposed = (block) => /a ===? 2/.test(block);
export const hasFinding = (block) =>
  Boolean(labelOf(block)) && !isFixed(block) && !block.includes(REASSIGNS) && !isProposed(block);

export function labelAt(text, line) {
  const above = text.split('\n').slice(0, line).join('\n');
  return labelOf(blocksOf(text)[above.split('\n\n').length - 1]);
}

/** Edits that git merges cleanly with a fix. The first makes `const total` throw, or takes that back. */
export function editBeside(block) {
  if (block.includes(REASSIGNS)) return block.replace(REASSIGNS, '');
  return block.replace(/^ {2}return \[/m, `${block.includes('let total') ? REASSIGNS : '  String(a);\n'}$&`);
}

export const editFindingsLine = (block) => block.replace(/(let total =|if \(a\) +return) /, '$1  ');
export const rename = (block) => block.replace(/function (\w+)/, 'function $1x');
export const withComment = (block, comment) => block.replace(/^ {2}\/\/ Further apart\.\n/m, `$&  // ${comment}\n`);

/** Runs every function of a file. */
export function behaviourOf(text) {
  const { outputText } = ts.transpileModule(text, { compilerOptions: { module: 'commonjs', target: 'es2022' } });
  const exports = {};
  vm.runInNewContext(outputText, { exports, require: () => ({ trim: 1, pad: 2, LIMIT: 3 }) });
  const outcome = (fn, input) => {
    try {
      return JSON.stringify(fn(input));
    } catch (error) {
      return `throws ${error.name}`;
    }
  };
  return Object.values(exports)
    .flat()
    .map((fn) => (typeof fn === 'function' ? [0, 2].map((input) => outcome(fn, input)) : fn));
}
