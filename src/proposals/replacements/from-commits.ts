import { isSweptType } from '../../frameworks/file-types.js';
import type { Origin } from '../../result/proposal.js';
import type { Clone } from '../../git/clone.js';
import { matchFindings } from '../../judge/match-findings.js';
import { code } from '../../report/text.js';
import type { Finding } from '../../result/finding.js';
import type { Replacement } from '../../result/proposal.js';
import { identifyFindings } from '../../sources/findings.js';
import type { Linters } from '../../sources/linters.js';
import { editsBetween } from '../../syntax/edits.js';
import { HOLE } from '../../syntax/patterns.js';
import { Source, tryParse } from '../../syntax/source.js';
import type { Deadline } from '../../system/deadline.js';
import type { DiskCache } from '../../system/disk-cache.js';
import { groupBy, unique } from '../../system/lists.js';
import { MAX_FILE_BYTES } from '../../workspace/read-source.js';
import { generalise } from './generalise.js';
import { mayBeLearned, type FindingGroup } from './groups.js';
import { bare } from './match.js';
import type { KnownReplacement } from './offer.js';

export interface Repository {
  clone: Clone;
  linters: Linters;
  cache: DiskCache;
}

/** One file's change in one commit. */
interface FileEdit {
  commit: string;
  file: string;
}

const MAX_COMMITS_SEARCHED = 1000;
const MAX_EXAMPLES_PER_GROUP = 6;
const MAX_FILES_OF_PEOPLE = 30;

/** The replacements that one change to a file teaches. A finding that went by a deletion or a disable comment teaches none. */
async function taughtBy(
  { clone, linters, cache }: Repository,
  { commit, file }: FileEdit,
  rules: string[],
): Promise<Replacement[]> {
  const { known, keep } = cache.at<Replacement[]>('taught', commit, file, rules);
  if (known) return known;
  const versions: { source: Source; findings: Finding[] }[] = [];
  for (const version of [`${commit}^`, commit]) {
    const text = (await clone.read(version, file))?.replace(/^\uFEFF/, '') ?? '';
    const source = text.length < MAX_FILE_BYTES ? tryParse(file, text) : undefined;
    const outcome = source instanceof Source ? await linters.lint(file, text) : undefined;
    if (outcome?.kind !== 'linted') return [];
    const findings = identifyFindings(file, text, source as Source, outcome.messages).filter(
      (each) => rules.includes(each.ruleId) && mayBeLearned(each),
    );
    if (versions.push({ source: source as Source, findings }) === 1 && findings.length === 0) return keep([]);
  }
  const [before, after] = versions as [(typeof versions)[0], (typeof versions)[0]];
  const { resolved } = matchFindings(
    before.findings,
    after.findings,
    [editsBetween(before.source.text, after.source.text)],
    new Set(),
  );
  return keep(resolved.flatMap((finding) => generalise(before.source, after.source, finding)));
}

/** The files that these commits modify, the newest first. `filter` are options of `git log`. */
async function modifiedIn({ git }: Clone, commits: string[], filter: string[] = []): Promise<FileEdit[]> {
  if (commits.length === 0) return [];
  const options = [
    '--stdin',
    '--no-walk=unsorted',
    '--no-merges',
    '--no-renames',
    '--no-textconv',
    '--diff-filter=M',
    '--name-only',
    '-z',
    '--format=%x01%H',
  ];
  const log = await git.output(['log', ...options, ...filter], `${commits.join('\n')}\n`);
  return log.split('\u0001').flatMap((entry) => {
    const [commit = '', ...files] = entry.split('\0').map((field) => field.replace(/^\n/, ''));
    return files.filter(isSweptType).map((file) => ({ commit, file }));
  });
}

function learned(replacements: Replacement[], origin: Origin, { commit, file }: FileEdit): KnownReplacement[] {
  return replacements.map((replacement) => ({
    replacement,
    origin,
    learnedFrom: `${code(file)} in commit ${code(commit.slice(0, 8))}`,
  }));
}

/** What people's commits on the draft teach about these rules. */
export async function fromDraft(
  repository: Repository,
  commits: string[],
  rules: string[],
): Promise<KnownReplacement[]> {
  const found: KnownReplacement[] = [];
  for (const edit of (await modifiedIn(repository.clone, commits.toReversed())).slice(0, MAX_FILES_OF_PEOPLE))
    found.push(...learned(await taughtBy(repository, edit, rules), 'draft', edit));
  return found;
}

/** The word that most of a group's flagged code has. A commit that fixed such a finding has likely touched it. */
function commonWord(flagged: string[]): string | undefined {
  const words = flagged.flatMap((text) => unique(text.split('\n')[0]!.match(/<?[\w$][\w$[\]-]+/g) ?? []));
  const [best] = [...groupBy(words, String)].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || b.length - a.length,
  );
  return best && (/^(in|of|as)$/.test(best[0]) ? ` ${best[0]} ` : best[0]);
}

/** Whether the file still has what the example wrote, since a team may change its target midway. */
function stillStands({ rewrite }: Replacement, text: string): boolean {
  return rewrite.split(HOLE).every((part) => bare(text).includes(bare(part)));
}

/** What the base branch's newest commits teach about some groups of findings, the most recent example first. */
export async function fromHistory(
  repository: Repository,
  base: string,
  groups: FindingGroup[],
  deadline: Deadline,
): Promise<KnownReplacement[]> {
  const { clone } = repository;
  const commits = await clone.git.line([
    'rev-list',
    `--max-count=${MAX_COMMITS_SEARCHED}`,
    '--min-parents=1',
    '--invert-grep',
    '--grep=^Nightmend-Version: ',
    base,
  ]);
  const search = (filter: string): Promise<FileEdit[]> =>
    modifiedIn(clone, commits.split('\n').filter(Boolean), [filter]);
  const found: KnownReplacement[] = [];
  for (const { ruleId, flagged } of groups) {
    const word = commonWord(flagged);
    if (!word || deadline.passed) continue;
    const counted = await search(`-S${word}`);
    // The fix may keep the word, as one that adds an attribute does.
    const touched = counted.length < MAX_EXAMPLES_PER_GROUP ? await search(`-G${word.replace(/[$[\]]/g, '\\$&')}`) : [];
    const edits = [...groupBy([...counted, ...touched], (edit) => JSON.stringify(edit)).values()].map(
      ([first]) => first!,
    );
    let examples = 0;
    for (const edit of edits.slice(0, MAX_EXAMPLES_PER_GROUP * 5)) {
      if (deadline.passed || examples >= MAX_EXAMPLES_PER_GROUP) break;
      const now = await clone.read(base, edit.file);
      const taught =
        now === undefined ? [] : (await taughtBy(repository, edit, [ruleId])).filter((each) => stillStands(each, now));
      examples += Number(taught.length > 0);
      found.push(...learned(taught, 'history', edit));
    }
  }
  return found;
}
