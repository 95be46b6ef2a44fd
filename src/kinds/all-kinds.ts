import type { EmitRule } from '../compiler/protocol.js';
import type { ChangeKind } from '../result/fix.js';
import type { Refusal } from '../result/reasons.js';
import type { Change } from '../syntax/function-change.js';
import type { JudgeOptions } from '../changes/context.js';
import type { Bounds } from '../changes/fence.js';
import {
  dropsOnlyProse,
  keepsComments,
  keepsDirectives,
  keepsFrame,
  keepsModifiers,
  writesHonestTypes,
  type FileChange,
} from '../changes/file-guards.js';
import { checkPolicy } from '../judge/policy.js';
import { checkBodyStatically } from './body/static-checks.js';

type Guard<Subject> = (subject: Subject, options: JudgeOptions) => Refusal | undefined | Promise<Refusal | undefined>;

/** One function's text before and after. `isOwnFix`: the edit is ESLint's own fix of the finding. */
export type BodyChange = Change & { isOwnFix: boolean };

interface Scope {
  outsideFunctions(bounds: Bounds): boolean;
  inComplexFunctions(bounds: Bounds): boolean;
}

/** Both versions of one function are minified, or run on generated inputs. */
interface ComparedKind extends Scope {
  guards: Guard<BodyChange>[];
  evidence: 'comparison';
}

/** The compiler compares the emitted JavaScript by a rule, and checks every project that holds the files. */
export interface CompiledKind extends Scope {
  guards: Guard<FileChange>[];
  evidence: EmitRule;
}

const never = (): boolean => false;
const unlessForbidden = ({ moduleLevel }: Bounds): boolean => Boolean(moduleLevel);

/** What each kind of change may edit, what refuses it on sight, and what evidence it needs. */
export const KINDS = {
  body: {
    outsideFunctions: ({ moduleLevel }) => moduleLevel === true,
    inComplexFunctions: never,
    guards: [checkBodyStatically, (change, { policy }) => checkPolicy(change, policy)],
    evidence: 'comparison',
  } as ComparedKind,
  types: {
    outsideFunctions: unlessForbidden,
    inComplexFunctions: ({ complexFunctions }) => complexFunctions === 'types',
    guards: [keepsFrame, keepsDirectives, keepsComments, keepsModifiers, writesHonestTypes],
    evidence: 'same',
  } as CompiledKind,
  imports: {
    outsideFunctions: unlessForbidden,
    inComplexFunctions: never,
    // The comment above an unused declaration goes with it.
    guards: [keepsFrame, keepsDirectives, dropsOnlyProse, writesHonestTypes],
    evidence: 'less-unused-code',
  } as CompiledKind,
  async: {
    outsideFunctions: never,
    inComplexFunctions: never,
    guards: [keepsFrame, keepsDirectives, keepsComments, writesHonestTypes],
    evidence: 'less-async',
  } as CompiledKind,
} satisfies Record<ChangeKind, ComparedKind | CompiledKind>;

/** The first refusal of some guards. */
export async function checkGuards<Subject>(
  guards: Guard<Subject>[],
  subject: Subject,
  options: JudgeOptions,
): Promise<Refusal | undefined> {
  for (const guard of guards) {
    const refusal = await guard(subject, options);
    if (refusal) return refusal;
  }
  return undefined;
}
