import type { Assumption } from './proposal.js';

/** Why a finding was flagged and not fixed, in the order a reviewer should read them. */
export const REASONS = {
  'changes-behaviour': 'The fix would change behaviour',
  'fails-checks': "The fix fails the repo's checks",
  'breaks-policy': 'The fix would add a secret or a banned pattern',
  'too-complex': 'The function is too complex',
  'no-evidence': 'The fix could not be shown to be safe',
  'adds-type-error': 'The fix would add a type error or weaken a type',
  'adds-finding': 'The fix would add another finding',
  'unsafe-edit': 'The fix is an edit that nightmend does not allow',
  'needs-decision': 'The fix is a design decision',
  'model-failed': 'The model found no acceptable fix',
  'module-level': 'The code is outside any function',
  unmeasured: "The file's complexity could not be measured",
  declined: 'A person declined the fix',
  'model-unavailable': 'Waiting for a model',
  'over-limit': 'Waiting for a later night, because a limit was reached',
  'draft-paused': 'Waiting while the draft is paused',
} as const;

export type Reason = keyof typeof REASONS;

const WAITING: Reason[] = ['model-unavailable', 'over-limit', 'draft-paused'];

/** Work that a later night should come back to, even after a new tag. */
export function isWaiting(reason: Reason): boolean {
  return WAITING.includes(reason);
}

export interface Refusal {
  kind: 'refused';
  reason: Reason;
  detail: string;
  remedy: string;
  /** The owner can lift this refusal, by accepting a proposal that states the assumption. */
  assumption?: Assumption;
  /** The server or the clock got in the way, so another try may end otherwise. */
  transient?: boolean;
  /** The same edits may still resolve another finding. */
  isOfTargetOnly?: boolean;
  /** The compiler's only objection is that a value may be `null` or `undefined`. */
  isOfMissingValue?: boolean;
  /** It was proposed, and is not part of an accepted proposal. That says nothing against the edit. */
  isUnaccepted?: boolean;
}

export function refuse(reason: Reason, detail: string, remedy: string): Refusal {
  return { kind: 'refused', reason, detail, remedy };
}

/** For an edit that is right only on a condition. With `assumption`, it can be offered as a proposal. */
export function lacksAssumption(reason: Reason, why: string, condition: string, assumption?: Assumption): Refusal {
  return {
    ...refuse(reason, `${why} The fix is right only if ${condition}.`, 'Leave this finding to a person.'),
    assumption,
  };
}

/** Whether the first reason tells a reviewer more than the second. */
export function isMoreTelling(a: Reason, b: Reason): boolean {
  const order = Object.keys(REASONS);
  return order.indexOf(a) < order.indexOf(b);
}

/** `+` asks an object for its `valueOf` first, and a template or `String` for its `toString`. */
export function mayHaveValueOf(value: string): Refusal {
  return lacksAssumption(
    'no-evidence',
    `Nothing shows that ${value.slice(0, 60)} is a primitive.`,
    'it is no object with a `valueOf` of its own, such as a date from Day.js',
    {
      code: 'primitive',
      effect: 'same',
      sentence: 'It assumes that no value here is an object with its own `valueOf`, such as a date from Day.js.',
    },
  );
}

/** The first refusal that no proposal can lift, or else the first. */
export function firmest(refusals: Refusal[]): Refusal | undefined {
  return refusals.find(({ assumption }) => !assumption) ?? refusals[0];
}
