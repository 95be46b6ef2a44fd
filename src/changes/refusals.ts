import type { Finding } from '../result/finding.js';
import type { Assumption } from '../result/proposal.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { messageOf } from '../system/errors.js';

export const CHANGES_NOTHING = refuse(
  'unsafe-edit',
  'The code is unchanged, so the finding is still there.',
  'Change the code that the finding names.',
);
export const CHANGES_SILENCED = refuse(
  'unsafe-edit',
  'The edit changes what disable comments silence.',
  'Fix the code itself, and leave disable comments and their lines as they are.',
);
export const TOUCHES_DECLINED = refuse(
  'declined',
  'The edit touches a finding whose fix a person declined.',
  'Leave this finding as it is.',
);

export function doesNotParse(why: string): Refusal {
  return refuse(
    'unsafe-edit',
    `The result does not parse: ${why}.`,
    'Send one whole function, from its first word to its last brace.',
  );
}

export function dropsComment(comment: string): Refusal {
  return refuse(
    'unsafe-edit',
    `The edit drops the comment "${comment.slice(0, 60)}".`,
    'Keep every comment, word for word.',
  );
}

export function silencesTypeChecker(added: string, remedy: string): Refusal {
  return refuse('unsafe-edit', `The edit adds ${added}, which silences the type checker.`, remedy);
}

export function findingStays(target: Finding | undefined): Refusal {
  const detail = target
    ? `The finding is still there. ${target.ruleId}: ${target.message}`
    : 'The edit fixes no finding.';
  return { ...refuse('unsafe-edit', detail, 'Change the code that the finding names.'), isOfTargetOnly: true };
}

export function addsFinding({ ruleId, message }: Finding): Refusal {
  return refuse(
    'adds-finding',
    `The edit adds a finding. ${ruleId}: ${message}`,
    'Fix the finding without causing that one.',
  );
}

/** A guard that cannot get its answer refuses. */
export function unanswered(error: unknown): Refusal {
  return refuse(
    'no-evidence',
    `The edit could not be examined: ${messageOf(error)}.`,
    'Leave this finding to a person.',
  );
}

export function notEditable(file: string): Refusal {
  return refuse(
    'unsafe-edit',
    `The edit needs a change to ${file}, which nightmend may not edit.`,
    'Leave this finding to a person.',
  );
}

export const LEAVES_FUNCTION = refuse(
  'unsafe-edit',
  'The edit reaches outside its function.',
  'Send that one function and nothing else.',
);

export const REFORMATS_OUTSIDE = refuse(
  'unsafe-edit',
  'Prettier would have to reformat code outside the statement that holds the function.',
  'Leave this finding to a person.',
);

export const AGAINST_OWN_CONFIG = refuse(
  'adds-finding',
  'The repo\'s own lint would report an error: its config sets a rule under "rules" another way.',
  'Leave this finding to a person.',
);

export const UNCONFIRMED: Assumption = {
  code: 'unconfirmed',
  effect: 'same',
  sentence: 'The edit is meant to keep the behaviour, but nightmend does not confirm that at each site.',
};
