import { mkdir, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { convertedLineEnds } from './attributes.js';
import type { Checkout } from './checkout.js';
import { Git } from './git.js';

// The owner's global config must not run a hook, wait for a passphrase or change a byte.
const CONFIG = {
  'core.hooksPath': '/dev/null',
  'core.autocrlf': 'false',
  'core.eol': 'lf',
  'core.safecrlf': 'false',
  'core.fsmonitor': 'false',
  'core.quotePath': 'true',
  'commit.gpgSign': 'false',
  'push.gpgSign': 'false',
  'log.showSignature': 'false',
  'merge.verifySignatures': 'false',
  'rerere.enabled': 'false',
  'submodule.recurse': 'false',
  // LFS files stay pointers, so git-lfs need not be on the scheduled run's PATH.
  'filter.lfs.process': '',
  'filter.lfs.smudge': '',
  'filter.lfs.clean': '',
  'filter.lfs.required': 'false',
  'gc.autoDetach': 'false',
  'maintenance.autoDetach': 'false',
};
const PLAIN_DIFF = [
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--no-renames',
  '--diff-algorithm=myers',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];
const BARE_DIFF = [...PLAIN_DIFF, '--unified=0', '--inter-hunk-context=0'];

/** One path that a commit changes. A blob that is not there has a name of zeros. */
export interface BlobChange {
  /** As git prints it, which may be in quotes. */
  path: string;
  before: string;
  after: string;
  /** Only if the mode changes. */
  newMode?: string;
}

const RAW_LINE = /^:(\d+) (\d+) (\w+) (\w+) \w+\t(.*)$/;

/** Splits what `--raw --patch` prints. */
function readChanges(output: string): Pick<Commit, 'blobs' | 'diff'> {
  const [, raw = '', diff = ''] = /^\n*((?::.*\n)*)([^]*)$/.exec(output)!;
  const blobs = raw.split('\n').flatMap((line): BlobChange[] => {
    const [, oldMode, mode, before = '', after = '', name] = RAW_LINE.exec(line) ?? [];
    return name ? [{ path: name, before, after, newMode: mode === oldMode ? undefined : mode }] : [];
  });
  return { blobs: blobs.sort((a, b) => (a.path < b.path ? -1 : 1)), diff };
}

export interface Commit {
  sha: string;
  parents: string[];
  tree: string;
  message: string;
  /** Without context. Empty for a merge. */
  diff: string;
  /** In the order of their paths. Empty for a merge. */
  blobs: BlobChange[];
}

export interface TreeEntry {
  mode: string;
  sha: string;
}

export const SUBMODULE_MODE = '160000';

/** nightmend's private clone. The caller holds the repo's lock. */
export class Clone {
  private lineEnds: Promise<Map<string, string>> | undefined;
  private identity: Promise<string> | undefined;
  private readonly listings = new Map<string, Map<string, TreeEntry>>();

  private constructor(
    readonly git: Git,
    private readonly gitConfig: Buffer,
  ) {}

  get root(): string {
    return this.git.folder;
  }

  static async open(root: string, { author: { name, email } }: Checkout, sshAgent?: string): Promise<Clone> {
    const gitDir = path.join(root, '.git');
    await mkdir(gitDir, { recursive: true, mode: 0o700 });
    // A killed run leaves git's lock files behind.
    const entries = [
      ...(await readdir(gitDir)),
      ...(await readdir(path.join(gitDir, 'refs'), { recursive: true }).catch(() => [])).map((ref) => `refs/${ref}`),
    ];
    for (const entry of entries.filter((file) => file.endsWith('.lock') || file === 'config'))
      await rm(path.join(gitDir, entry), { force: true });

    const env = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
      GIT_CEILING_DIRECTORIES: path.dirname(root),
      ...(sshAgent && { SSH_AUTH_SOCK: sshAgent }),
    };
    const git = new Git(await realpath(root), { config: CONFIG, env });
    await git.output(['init']);
    return new Clone(git, await readFile(path.join(gitDir, 'config')));
  }

  resolve(ref: string): Promise<string | undefined> {
    return this.git.lookUp(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  }

  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.git.lookUp(['merge-base', '--is-ancestor', ancestor, descendant])) !== undefined;
  }

  mergeBase(a: string, b: string): Promise<string | undefined> {
    return this.git.lookUp(['merge-base', a, b]);
  }

  /** Puts the tracked files at a commit. */
  async resetTracked(commit: string): Promise<void> {
    await writeFile(path.join(this.root, '.git/config'), this.gitConfig);
    this.lineEnds = undefined;
    await this.git.output(['checkout', '--force', '--detach', commit]);
  }

  /** Puts the work tree at a commit, and throws away everything else but `node_modules`. */
  async reset(commit: string): Promise<void> {
    await this.resetTracked(commit);
    await this.git.output(['clean', '-ffdxq', '--exclude=node_modules']);
  }

  /**
   * Merges into the work tree without committing. `resolve` is given the files that conflict, and may return a new text
   * for each. Nothing, if a conflict is left.
   */
  async tryMerge(
    commit: string,
    resolve: (files: string[]) => Promise<Map<string, string> | undefined>,
  ): Promise<{ tree: string; hadConflicts: boolean } | undefined> {
    const { code } = await this.git.attempt(['merge', '--no-commit', '--no-ff', commit]);
    const conflicts = code === 0 ? [] : await this.git.list(['diff', '--name-only', '-z', '--diff-filter=U']);
    const resolved = conflicts.length > 0 ? await resolve(conflicts) : undefined;
    for (const [file, text] of resolved ?? []) {
      const blob = await this.git.line(['hash-object', '-w', '--stdin', `--path=${file}`], text);
      const { mode } = (await this.entries(commit)).get(file)!;
      await this.git.output(['update-index', '--cacheinfo', mode, blob, file]);
    }
    const tree = code === 0 || resolved ? await this.git.line(['write-tree']) : undefined;
    await this.git.output(['reset', '--hard']);
    return tree === undefined ? undefined : { tree, hadConflicts: code !== 0 };
  }

  /** Every file and submodule of a commit, given by its hash. */
  async entries(commit: string): Promise<Map<string, TreeEntry>> {
    if (!this.listings.has(commit)) {
      const rows = (await this.git.list(['ls-tree', '-r', '-z', commit])).map((row) =>
        /^(\d+) \w+ (\w+)\t([^]*)/.exec(row)!,
      );
      this.listings.set(commit, new Map(rows.map(([, mode, sha, file]) => [file!, { mode: mode!, sha: sha! }])));
    }
    return this.listings.get(commit)!;
  }

  async files(commit: string): Promise<string[]> {
    return [...(await this.entries(commit))].filter(([, { mode }]) => mode !== SUBMODULE_MODE).map(([file]) => file);
  }

  changedFiles(from: string, to: string): Promise<string[]> {
    return this.git.list(['diff', '--name-only', '-z', '--no-renames', from, to]);
  }

  async changedLines(from: string, to: string): Promise<number> {
    const rows = await this.git.list(['diff', '--numstat', '-z', ...PLAIN_DIFF, from, to]);
    return rows.flatMap((row) => row.split('\t', 2)).reduce((sum, count) => sum + (Number(count) || 0), 0);
  }

  /** A file's text as a checkout of that commit would have it. */
  async read(commit: string, file: string): Promise<string | undefined> {
    const isThere =
      this.listings.get(commit)?.has(file) ?? (await this.git.list(['ls-tree', '-z', commit, '--', file])).length > 0;
    return isThere ? this.git.output(['cat-file', '--filters', `${commit}:${file}`]) : undefined;
  }

  convertedLineEnds(): Promise<Map<string, string>> {
    return (this.lineEnds ??= convertedLineEnds(this.git));
  }

  /** With the time, as a commit holds it. */
  committer(): Promise<string> {
    return (this.identity ??= this.git.line(['var', 'GIT_COMMITTER_IDENT']));
  }

  /** Plumbing, so that no hook runs and nothing asks for a signature. */
  commitTree(tree: string, parents: string[], message: string): Promise<string> {
    return this.git.line(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], message);
  }

  patch(from: string, to: string): Promise<string> {
    return this.git.output(['diff', ...PLAIN_DIFF, '--unified=3', '--binary', from, to]);
  }

  /** Oldest first. */
  async commitsIn(tip: string, without: string[]): Promise<Commit[]> {
    const log = await this.git.output([
      'log',
      '--reverse',
      '--topo-order',
      '--format=%x00%x00%H %T %P%n%B%x00',
      '--raw',
      '--no-abbrev',
      '--ignore-submodules=none',
      '--patch',
      '--root',
      ...BARE_DIFF,
      tip,
      '--not',
      ...without,
    ]);
    return log
      .split(/\0\0(?=[0-9a-f]{40,} )/)
      .slice(1)
      .map((entry) => {
        const [, head = '', message = '', changes = ''] = /^(.*)\n([^\0]*)\0([^]*)$/.exec(entry) ?? [];
        const [sha = '', tree = '', ...parents] = head.trim().split(' ');
        return { sha, tree, parents, message, ...readChanges(changes) };
      });
  }
}
