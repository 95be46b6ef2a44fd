import type { Forge, Pull } from '../forge/forge.js';
import { WIP, withoutWip } from '../forge/wip.js';
import { code } from '../report/text.js';
import type { DraftAction } from '../result/night.js';
import { shortHash } from '../system/hash.js';
import type { DraftContext } from './context.js';
import { PAUSES } from './policy.js';
import { readMarker, type Marker } from './records/marker.js';
import { fingerprint, type RemoteDraft } from './records/remote-draft.js';
import { composeBody, withFirstLine } from './text/body.js';
import { readAllBoxes, readBoxes, readRuleBoxes } from './text/boxes.js';
import type { Contents } from './text/contents.js';
import { describe } from './text/description.js';

/** What tonight writes to the remote. A dry run stops at this. */
export interface Writes {
  action: DraftAction;
  why?: string;
  push?: { head: string; keepAs?: string };
  text?: { contents: Contents; marker: Omit<Marker, 'lines' | 'byTitle'> };
  comment?: { key: string; obstacle: keyof typeof PAUSES };
  /** A comment that keeps the declines, in case a person rewrites the description. */
  copy?: string;
}

/** Somebody changed the draft while the night was at work, so nothing was written. */
export const MOVED = Symbol('moved');

type Text = NonNullable<Writes['text']>;

const DESCRIPTION_REPLACED =
  'The description was replaced, so nightmend wrote its list again. Any box that was unticked since the last night is lost with the old text: untick it again.';

export function bodyFor({ contents, marker }: Text, byTitle: boolean, old = '', seen = old): string {
  // A box that changed since the night read it keeps its state, for the next night to act on.
  const [now, before] = [readAllBoxes(old), readAllBoxes(seen)];
  const boxes = {
    unticked: now.unticked.filter((id) => !before.unticked.includes(id)),
    reticked: now.reticked.filter((id) => !before.reticked.includes(id)),
  };
  return composeBody(old, { ...marker, byTitle }, (room) => describe(contents, boxes, room));
}

async function closeDuplicate(forge: Forge, duplicate: Pull, kept: Pull): Promise<void> {
  const marker = readMarker(duplicate.body);
  if (!marker) return;
  const body = composeBody(
    duplicate.body,
    {
      ...marker,
      declined: [...marker.declined, ...readBoxes(duplicate.body).unticked],
      declinedRules: readRuleBoxes(duplicate.body).unticked,
      restoredRules: undefined,
      closedByUs: true,
    },
    () => `A duplicate of #${kept.number}.`,
  );
  await forge.update(duplicate.number, { body, state: 'closed' });
}

async function open({ base, branch }: DraftContext, forge: Forge, text: Text): Promise<Pull> {
  for (let attempt = 1; ; attempt += 1) {
    const created = await forge
      .createDraft(branch, base, text.marker.title, (byTitle) => bodyFor(text, byTitle))
      .catch((error: Error & { status?: number }) => error);
    // A create that failed may have gone through, and on Gitea two that race both do. Only a new list tells.
    const [first, ...others] = (await forge.pullsFrom(branch)).filter(
      (pull) => pull.state === 'open' && pull.base === base,
    );
    if (first) {
      for (const duplicate of others) await closeDuplicate(forge, duplicate, first);
      return first;
    }
    if (!(created instanceof Error)) return created;
    const mayPass = created.status === 0 || (created.status ?? 0) >= 500;
    if (!mayPass || attempt === 2) throw created;
  }
}

async function rewrite(forge: Forge, seen: Pull, text: Text): Promise<void> {
  const pull = (await forge.pullsFrom(seen.head)).find(({ number }) => number === seen.number);
  // Closed or merged this very moment: its marker stays as the person saw it.
  if (pull?.state !== 'open') return;
  const old = readMarker(pull.body);
  const isWip = withoutWip(pull.title) !== pull.title;
  const title = withoutWip(pull.title) === old?.title ? { title: (isWip ? WIP : '') + text.marker.title } : {};
  const body = bodyFor(text, old?.byTitle ?? isWip, pull.body, seen.body);
  await forge.update(pull.number, { ...title, body, ...(text.marker.closedByUs && { state: 'closed' }) });
}

export async function addWarning(forge: Forge, { number }: Pull, line: string): Promise<void> {
  const { body, state } = await forge.pull(number);
  if (state === 'open') await forge.update(number, { body: withFirstLine(body, line) });
}

/** Every step leaves a state from which the next night can finish the job. Returns the pull request, if there is one. */
export async function carryOut(
  context: DraftContext,
  forge: Forge,
  draft: RemoteDraft,
  { push, text, comment, copy }: Writes,
): Promise<Pull | undefined | typeof MOVED> {
  const { remote, base } = context;
  const { branch } = draft;
  if (!push && !text && !comment && draft.duplicates.length === 0) return draft.open;
  if (
    fingerprint(await forge.pullsFrom(branch)) !== fingerprint(draft.pulls.filter(({ head }) => head === branch)) ||
    (await remote.tipOf(`refs/heads/${branch}`)) !== draft.tip
  )
    return MOVED;

  for (const duplicate of draft.duplicates) await closeDuplicate(forge, duplicate, draft.open!);
  if (push?.keepAs && !(await remote.push(draft.tip!, push.keepAs, undefined))) return MOVED;
  if (push && !(await remote.push(push.head, branch, draft.tip))) return MOVED;
  if (!draft.open) return text && open(context, forge, text);

  if (copy) await forge.commentOnce(draft.open.number, `declined-${shortHash(copy)}`, copy);
  if (text && !draft.marker)
    await forge.commentOnce(draft.open.number, `replaced-${text.marker.round}`, DESCRIPTION_REPLACED);
  if (text) await rewrite(forge, draft.open, text);
  if (comment) {
    const remedy =
      comment.obstacle === 'inseparable'
        ? 'Revert that fix yourself, or tick it again'
        : `Bring the branch up to date with ${code(base)}`;
    await forge.commentOnce(
      draft.open.number,
      comment.key,
      `nightmend has paused, because ${PAUSES[comment.obstacle]}. It never overwrites those. ${remedy}, and it carries on the next night.`,
    );
  }
  return draft.open;
}
