import type { CommitSettings } from '../../config/schema.js';
import type { Checkout } from '../../git/checkout.js';
import type { Clone } from '../../git/clone.js';
import { Signer } from '../../git/signer.js';
import { readCommitlint, type Commitlint } from './commitlint.js';
import { findConvention, type Convention } from './convention.js';
import type { DraftCommit } from '../records/trailers.js';

/** What the team asks of a commit, beside its change. */
export interface CommitStyle {
  convention: Convention;
  commitlint?: Commitlint;
  /** `Name <email>`, for a Signed-off-by line. */
  signOff?: string;
  /** Missing too where the commits will not be pushed. */
  signer?: Signer;
}

/** Without bots' commits and our own, which would keep a convention alive after the team has dropped it. */
async function recentSubjects({ git }: Clone, commit: string): Promise<string[]> {
  const others = ['--no-merges', '--invert-grep', '--grep=^Nightmend-Version: '];
  const rows = await git.list(['log', '-z', '--max-count=200', ...others, '--format=%an%n%s', commit, '--']);
  return rows
    .map((row) => row.split('\n'))
    .flatMap(([author = '', subject = '']) => (/\bbot\]?$/i.test(author) ? [] : subject))
    .slice(0, 50);
}

export async function readCommitStyle(
  { checkout, clone, baseCommit }: { checkout: Checkout; clone: Clone; baseCommit: string },
  { subject, sign, signOff }: CommitSettings,
): Promise<CommitStyle> {
  const [commitlint, subjects] = await Promise.all([
    readCommitlint(clone, baseCommit),
    recentSubjects(clone, baseCommit),
  ]);
  return {
    convention: findConvention(subject, commitlint, subjects),
    commitlint,
    // As git has tidied it, since a DCO check compares it with the author.
    signOff: signOff ? (await clone.committer()).replace(/ \d+ \S+$/, '') : undefined,
    signer: sign ? await Signer.open(clone, checkout) : undefined,
  };
}

/** Whether one of these commits was made before the owner asked for signatures or sign-offs. */
export async function lacksSigning(
  { git }: Clone,
  { signer, signOff }: CommitStyle,
  commits: DraftCommit[],
): Promise<boolean> {
  if (!signer && !signOff) return false;
  for (const { sha } of commits) {
    const raw = await git.output(['cat-file', 'commit', sha]);
    if ((signer && !/^gpgsig/m.test(raw)) || (signOff && !/^Signed-off-by: /m.test(raw))) return true;
  }
  return false;
}
