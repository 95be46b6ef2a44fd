// Replays a team's sweep: gives nightmend the parent commit and one of the sweep's files, and compares its edits with the team's.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Lang, parse } from '@ast-grep/napi';
import { openCheckout, requireClean, withPatch } from './debt/checkout.js';
import { runNight } from './debt/night.js';

const USAGE = `usage: node bench/replay.js DIR SWEEP FILE RULE
  DIR    a clean checkout of the code before the sweep, in which ESLint runs
  SWEEP  a folder with the files that the sweep changed, as the team left them
  FILE   the one of them that nightmend gets as an example, in a commit that is taken back afterwards
  RULE   the rule that the sweep was for`;

const SITE = { any: ['jsx_opening_element', 'jsx_self_closing_element', 'call_expression'].map((kind) => ({ kind })) };
const bare = (node) => node.text().replace(/[\s,;]/g, '');
const sitesIn = (text) => parse(Lang.Tsx, text).root().findAll({ rule: SITE });

/** The innermost tags and calls that a file did not have before. */
function editsOf(before, after) {
  const old = new Set(sitesIn(before).map(bare));
  const isNew = (node) => !old.has(bare(node));
  const holdsNew = (node) => node.findAll({ rule: SITE }).some((inner) => inner.id() !== node.id() && isNew(inner));
  return sitesIn(after)
    .filter((node) => isNew(node) && !holdsNew(node))
    .map(bare);
}

const [dir, sweep, example, rule] = process.argv.slice(2);
if (!rule) throw new Error(USAGE);
const checkout = openCheckout(dir);
requireClean(checkout);
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd: dir });
const read = (folder, file) => fs.readFileSync(path.join(folder, file), 'utf8');
const files = fs
  .readdirSync(sweep, { recursive: true })
  .filter((file) => /\.[jt]sx?$/.test(file) && file !== example && fs.existsSync(path.join(dir, file)));

fs.copyFileSync(path.join(sweep, example), path.join(dir, example));
git('commit', '--quiet', '--no-verify', '--all', '--message', 'One file of the sweep');
try {
  const { patch } = await runNight(checkout, { accept: [rule], complexFunctions: 'accepted' });
  const before = files.map((file) => read(dir, file));
  const ours = fs.statSync(patch).size
    ? await withPatch(checkout, patch, () => files.map((file) => read(dir, file)))
    : before;
  const outcomes = files.flatMap((file, at) => {
    const theirs = sitesIn(read(sweep, file)).map(bare);
    return editsOf(before[at], ours[at]).map((edit) => theirs.includes(edit));
  });
  const teams = files.flatMap((file, at) => editsOf(before[at], read(sweep, file))).length;
  console.log(
    `${outcomes.filter(Boolean).length} of our ${outcomes.length} edits equal the team's, which made ${teams}.`,
  );
} finally {
  git('reset', '--quiet', '--keep', 'HEAD^');
}
