import vm from 'node:vm';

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

export const labelOf = (block) => /'(f\d+)'/.exec(block)?.[1];
export const isFixed = (block) => /const total|if \(a\) \{/.test(block);
export const hasFinding = (block) => Boolean(labelOf(block)) && !isFixed(block) && !block.includes(REASSIGNS);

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
  const script = text.replace(/^export function (\w+)/gm, 'cases[cases.length] = function $1').replace('export ', '');
  const outcome = (fn, input) => {
    try {
      return JSON.stringify(fn(input));
    } catch (error) {
      return `throws ${error.name}`;
    }
  };
  return Array.from(vm.runInNewContext(`${script};cases`), (fn) => [0, 2].map((input) => outcome(fn, input)));
}
