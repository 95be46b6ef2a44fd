// Measures search_codebase: recall@10 by text and by meaning, and the time of a query on 500,000 lines.
//   node bench/search.js FOLDER MODEL_URL [EMBEDDING_MODEL]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { unignoredFiles } from '../dist/src/git/list-files.js';
import { Git } from '../dist/src/git/git.js';
import { applyEdits } from '../dist/src/syntax/edits.js';
import { hashText, Random } from '../dist/src/evidence/random.js';
import { Source, tryParse } from '../dist/src/syntax/source.js';
import { RepoFiles } from '../dist/src/mcp/repo-files.js';
import { findEmbedder } from '../dist/src/model/embedder.js';
import { cutIntoPieces } from '../dist/src/search/chunks.js';
import { CodeSearch } from '../dist/src/search/code-search.js';
import { Vectors } from '../dist/src/search/vectors.js';
import { Deadline } from '../dist/src/system/deadline.js';
import { DiskCache } from '../dist/src/system/disk-cache.js';
import { corpus, packageIn, smallPackages } from './packages.js';

const [QUERIES, LINES, FEWEST_WORDS] = [200, 500_000, 6];
const [folder, baseUrl, name = 'all-minilm'] = process.argv.slice(2);
if (!baseUrl) throw new Error('usage: node bench/search.js FOLDER MODEL_URL [EMBEDDING_MODEL]');
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-bench-')));
const effort = { deadline: new Deadline(Infinity), progress: () => {} };
const searchWith = (embed) => {
  const vectors = embed && new Vectors(path.join(scratch, 'vectors'), embed);
  return new CodeSearch(new DiskCache(), vectors && (async () => vectors));
};

function sourcesOf(packageName) {
  const cwd = packageIn(folder, packageName);
  return execFileSync('git', ['ls-files', ...corpus[packageName].source], { cwd, encoding: 'utf8' })
    .split('\n')
    .filter((file) => /\.[jt]s$/.test(file) && !/(^|\/)(tests|testing|benchmarks)\/|\.(test|d)\./.test(file))
    .map((file) => [`${packageName}/${file}`, fs.readFileSync(path.join(cwd, file), 'utf8')]);
}

/** The comments that stand right above a function, with their words before any `@tag`. */
function docCommentsIn([file, text]) {
  const source = tryParse(file, text);
  if (!(source instanceof Source)) return [];
  const lines = text.split('\n');
  const offsetOf = (line) => lines.slice(0, line).reduce((sum, row) => sum + row.length + 1, 0);
  return cutIntoPieces(file, text).flatMap(({ from, name: id }, index, pieces) => {
    let to = from;
    while (/^\s*(\/\/|\/\*|\*)/.test(lines[to])) to += 1;
    const query = lines
      .slice(from, to)
      .join('\n')
      .replace(/^\s*(\/\/|\/\*+|\*\/?)|\*\/$/gm, '')
      .split('@')[0]
      .replace(/\s+/g, ' ')
      .trim();
    const isDoc =
      id && pieces[index - 1]?.name !== id && query.split(' ').length >= FEWEST_WORDS && !/eslint|[;{]$/.test(query);
    return isDoc ? { file, id, query: query.slice(0, 1000), start: offsetOf(from), end: offsetOf(to), text: '' } : [];
  });
}

const three = sourcesOf('three');
// The small packages alone have too few doc comments.
const documented = three.filter(([file]) => /^three\/src\/(animation|extras)\//.test(file));
const texts = new Map([...smallPackages.flatMap(sourcesOf), ...documented]);
const pool = [...texts].flatMap(docCommentsIn);
const random = new Random(1);
const comments = Array.from({ length: QUERIES }, () => pool.splice(random.below(pool.length), 1)[0]);
for (const [file, text] of texts)
  texts.set(
    file,
    applyEdits(
      text,
      comments.filter((comment) => comment.file === file),
    ),
  );
const shelf = { stamps: async () => texts, searchableText: (file) => texts.get(file) };

const rows = {};
for (const [how, embed] of Object.entries({
  text: undefined,
  semantic: (await findEmbedder({ embedding: { baseUrl, name } }, {})).embed,
})) {
  const search = searchWith(embed);
  let found = 0;
  for (const { file, id, query } of comments) {
    const result = await search.search(query, shelf, effort);
    if (result.how !== how) throw new Error(result.note);
    found += Number(result.chunks.slice(0, 10).some((chunk) => chunk.file === file && chunk.name === id));
  }
  rows[how] = { 'recall@10': found / QUERIES };
}

const root = path.join(scratch, 'large');
for (let [count, lines] = [0, 0]; lines < LINES; count += 1) {
  const [file, text] = three[count % three.length];
  const place = path.join(root, String(Math.floor(count / three.length)), file);
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.writeFileSync(place, text);
  lines += text.split('\n').length;
}
execFileSync('git', ['init', '--quiet', root]);
const files = new RepoFiles({ root, list: () => unignoredFiles(new Git(root)) });
// The time does not depend on a vector's values, so seeded ones of MiniLM's size stand in.
const seeded = async (batch) =>
  batch
    .map((text) => new Random(hashText(text, 1)))
    .map((values) => Array.from({ length: 384 }, () => values.below(201) - 100));
for (const [how, embed] of Object.entries({ text: undefined, semantic: seeded })) {
  const search = searchWith(embed);
  const times = [];
  for (const { query } of comments.slice(0, 101)) {
    const began = performance.now();
    await search.search(query, files, effort);
    times.push(Math.round(performance.now() - began));
  }
  const firstMs = times.shift();
  times.sort((a, b) => a - b);
  Object.assign(rows[how], { firstMs, medianMs: times[50], p95Ms: times[94] });
}
fs.rmSync(scratch, { recursive: true });
console.table(rows);
console.log(`${QUERIES} of ${pool.length + QUERIES} comments, in ${texts.size} files`);
process.exitCode = Object.values(rows).every(({ p95Ms }) => p95Ms < 300) ? 0 : 1;
