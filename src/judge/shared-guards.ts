import type { TSESTree } from '@typescript-eslint/types';
import type { JudgeContext, JudgeTools } from '../changes/context.js';
import type { FileChange } from '../changes/edited-file.js';
import { boundsOfProposals, checkComplexity, type Bounds } from '../changes/fence.js';
import type { Guard } from '../changes/kind.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { overlaps, spanOf } from '../syntax/ast.js';
import { headerOf } from '../syntax/comments.js';
import { checkPolicy } from './policy.js';
import { keepsTypeAssertions } from './type-assertions.js';

/** A licence, a test runner's pragma and `/// <reference>` count only at the top of a file. */
function keepsHeader({ before, after }: FileChange): Refusal | undefined {
  // Each kind has its own guard for the comments that silence.
  const silences = ({ value }: TSESTree.Comment): boolean =>
    /^[\s*]*((es|ox)lint-(dis|en)able|@ts-(ignore|expect-error))/.test(value);
  const isKept = (comment: TSESTree.Comment): boolean =>
    !silences(comment) ||
    headerOf(after.source).some(({ value }) => value === comment.value) ||
    !before.spans.some((span) => overlaps(span, spanOf(comment)));
  const header = headerOf(before.source).filter(isKept);
  const reach = { start: 0, end: (before.source.program.body[0]?.range[0] ?? Infinity) + 1 };
  if (!before.spans.some(({ start }) => start < reach.end)) return undefined;
  const { body } = after.source.program;
  const comments = after.source.program.comments.filter(
    (comment) => !silences(comment) || header.some(({ value }) => value === comment.value),
  );
  const moved = header.find(
    ({ value }, index) =>
      comments[index]?.value !== value || comments[index].range[0] > (body[0]?.range[0] ?? Infinity),
  );
  return (
    moved &&
    refuse(
      'unsafe-edit',
      `The comment "${moved.value.trim().slice(0, 60)}" would no longer stand at the top of the file.`,
      "Leave the file's header as it is.",
    )
  );
}

function writesNothingIgnored({ before, after }: FileChange, { ignoredWords }: JudgeTools): Refusal | undefined {
  const isLeaking =
    ignoredWords &&
    after.spans.some((span) => {
      const tokens = after.source.program.tokens.filter((token) => overlaps(span, spanOf(token)));
      return tokens.some(({ value }) => !before.source.text.includes(value) && ignoredWords.hide(value) !== value);
    });
  return isLeaking
    ? refuse(
        'breaks-policy',
        'The edit writes a value or a name that only a file which git ignores holds.',
        'Leave this finding to a person.',
      )
    : undefined;
}

/** What a change set wrote must be within its kind's scope too, so that no function has become complex. */
function staysInScope({ member, before, after }: FileChange, given: Bounds): Refusal | undefined {
  const bounds = member.proposed ? boundsOfProposals(given) : given;
  if (member.fn)
    return checkComplexity(before.source, before.spans[0]!, after.source, after.spans[0]!, bounds.threshold);
  return member.kind.checkSpans(
    after.source,
    after.spans.filter(({ start, end }) => start < end),
    bounds,
  );
}

/** The first refusal of a kind's guards, and of those for every kind, that `stands`. */
export async function checkGuards(
  change: FileChange,
  context: JudgeContext,
  stands: (refusal: Refusal) => boolean,
): Promise<Refusal | undefined> {
  const guards: Guard[] = [
    staysInScope,
    ...change.member.kind.guards,
    checkPolicy,
    keepsHeader,
    keepsTypeAssertions,
    writesNothingIgnored,
  ];
  for (const guard of guards) {
    const refusal = await guard(change, context);
    if (refusal && stands(refusal)) return refusal;
  }
  return undefined;
}
