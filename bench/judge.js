// Injects seeded bugs into the corpus's simple functions, and counts how many get a passing grade.
// Those that pass are listed in FOLDER/survivors.txt, but for the ones that `isEquivalent` knows to change nothing.
//   node bench/judge.js FOLDER [BUGS] [SEED]            (after bench/corpus.js has made the repos in FOLDER)
//   node bench/judge.js FOLDER BUGS SEED REPO...       (the functions of these git checkouts instead)
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { applyEdits } from '../dist/src/syntax/edits.js';
import { Grader } from '../dist/src/evidence/grader.js';
import { Random } from '../dist/src/evidence/random.js';
import { checkCompiledText } from '../dist/src/kinds/body/compiled-text.js';
import { fenceAround } from '../dist/src/changes/fence.js';
import { nodesIn, spanOf } from '../dist/src/syntax/ast.js';
import { Source } from '../dist/src/syntax/source.js';

const [folder, wanted = 1000, seed = 1, ...repos] = process.argv.slice(2);
if (!folder) throw new Error('usage: node bench/judge.js FOLDER [BUGS] [SEED] [REPO...]');
const corpus = JSON.parse(fs.readFileSync(new URL('corpus.json', import.meta.url), 'utf8'));

function operatorEdit(source, node, table) {
  if (!node.left || !node.right || !table[node.operator]) return undefined;
  const start = source.text.indexOf(node.operator, node.left.range[1]);
  return [{ start, end: start + node.operator.length, text: table[node.operator] }];
}

const BUGS = {
  'flipped operator': (source, node) =>
    operatorEdit(source, node, {
      '===': '!==',
      '!==': '===',
      '==': '!=',
      '!=': '==',
      '&&': '||',
      '||': '&&',
      '+': '-',
      '-': '+',
      '*': '/',
    }),
  'moved boundary': (source, node) =>
    node.type === 'Literal' && typeof node.value === 'number' && !node.parent.type.startsWith('TS')
      ? [{ ...spanOf(node), text: String(node.value + 1) }]
      : operatorEdit(source, node, { '<': '<=', '<=': '<', '>': '>=', '>=': '>' }),
  'dropped statement': (_source, node) =>
    /^(Expression|Return|Throw|Break|Continue)Statement$/.test(node.type) &&
    !node.directive && [{ ...spanOf(node), text: ';' }],
  'swapped arguments': (source, node) => {
    const [a, b] = (node.arguments ?? []).map(spanOf);
    return (
      b &&
      source.slice(a) !== source.slice(b) && [
        { ...a, text: source.slice(b) },
        { ...b, text: source.slice(a) },
      ]
    );
  },
};

/** `void 1` for `void 0`; swapped arguments of `Math.max`, `Math.min` or `Object.is`; a function's last, bare `return`. */
function isEquivalent(source, node) {
  return (
    node.parent.operator === 'void' ||
    (node.callee && /^(Math\.(max|min)|Object\.is)$/.test(source.slice(spanOf(node.callee)))) ||
    (node.type === 'ReturnStatement' &&
      !node.argument &&
      /Function/.test(node.parent.parent.type) &&
      node.parent.body.at(-1) === node)
  );
}

const corpusFiles = () =>
  Object.entries(corpus)
    .filter(([name]) => name !== 'three')
    .flatMap(([name, { source }]) => source.map((place) => path.join(folder, name, place)))
    .flatMap((place) =>
      path.extname(place)
        ? [place]
        : fs
            .readdirSync(place, { recursive: true })
            .sort()
            .map((file) => path.join(place, file)),
    );
const trackedIn = (repo) =>
  execFileSync('git', ['ls-files'], { cwd: repo, encoding: 'utf8' })
    .split('\n')
    .map((file) => path.join(repo, file));

const sources = (repos.length > 0 ? repos.flatMap(trackedIn) : corpusFiles())
  .filter((file) => /\.([jt]sx?|vue)$/.test(file))
  .filter((file) => !/\/(tests|testing|benchmarks|generated|public)\/|\.(test|spec|d|min)\./.test(file))
  .map((file) => new Source(path.relative(folder, file), fs.readFileSync(file, 'utf8')));

const grader = new Grader();
const random = new Random(Number(seed));
const rows = {};
const survivors = [];
const times = [];
for (const [kind, inject] of Object.entries(BUGS)) {
  const sites = sources.flatMap((source) =>
    nodesIn(source.program)
      .map((node) => ({ source, node, edits: inject(source, node) }))
      .filter(({ edits }) => edits),
  );
  const row = (rows[kind] = { bugs: 0, differs: 0, unknown: 0, equivalent: 0, identical: 0, compared: 0 });
  while (row.bugs < wanted / 4 && sites.length > 0) {
    const [{ source, node, edits }] = sites.splice(random.below(sites.length), 1);
    const fence = fenceAround(source, spanOf(node), { threshold: 10 });
    if (fence.kind !== 'open') continue;
    let mutant;
    try {
      mutant = new Source(source.file, applyEdits(source.text, edits));
    } catch {
      continue;
    }
    const fn = mutant.functions.find(({ start }) => start === fence.fn.start);
    const began = performance.now();
    const change = { before: { source, fn: fence.fn }, after: { source: mutant, fn } };
    const grade = checkCompiledText(change) ? { kind: 'differs' } : await grader.grade(change, { thorough: true });
    times.push(performance.now() - began);
    row.bugs += 1;
    const passes = grade.kind === 'identical' || grade.kind === 'compared';
    row[passes && isEquivalent(source, node) ? 'equivalent' : grade.kind] += 1;
    const line = ({ text }) =>
      text
        .slice(text.lastIndexOf('\n', edits[0].start) + 1)
        .split('\n')[0]
        .trim();
    if (passes && !isEquivalent(source, node))
      survivors.push(
        `${source.file}#${fence.fn.id}: ${kind}, ${grade.kind}\n  - ${line(source)}\n  + ${line(mutant)}\n`,
      );
  }
}
await grader.close();
fs.writeFileSync(path.join(folder, 'survivors.txt'), survivors.join(''));
console.table(rows);
console.log(
  `${survivors.length} of ${times.length} pass; median ${Math.round(times.sort((a, b) => a - b)[times.length >> 1])} ms a verdict`,
);
