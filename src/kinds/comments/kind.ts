import type { FileChange } from '../../changes/edited-file.js';
import { isTargetComment, keepsFrame } from '../../changes/file-guards.js';
import { acrossFiles } from '../../changes/file-scope.js';
import type { Kind } from '../../changes/kind.js';
import { dropsComment } from '../../changes/refusals.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { overlaps, spanOf } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';

/** The code keeps every token, and no comment changes but the one that the finding is about. */
function changesOnlyItsComment({ member, before, after }: FileChange): Refusal | undefined {
  const codeOf = ({ program }: Source): string =>
    JSON.stringify(
      program.tokens
        .map(({ value }) => value.replace(/\s*\n\s*/g, ''))
        .join(' ')
        .replace(/\{ \}|\s/g, ''),
    );
  const other = before.source.program.comments.find(
    (comment) =>
      before.spans.some((span) => overlaps(span, spanOf(comment))) && !isTargetComment(member, before.source, comment),
  );
  if (other) return dropsComment(other.value.trim());
  return codeOf(before.source) === codeOf(after.source)
    ? undefined
    : refuse('unsafe-edit', 'The edit changes more than a comment.', 'Change only the comment.');
}

/** The removal of a disable comment that silences nothing. */
export const COMMENTS: Kind = {
  name: 'comments',
  title: 'removes a disable comment',
  ...acrossFiles({ outsideFunctions: ({ moduleLevel }) => Boolean(moduleLevel), inComplexFunctions: () => false }),
  guards: [keepsFrame, changesOnlyItsComment],
  evidence: (batch) =>
    Promise.resolve({ gradings: batch.members.map(() => ({ evidence: 'identical' })), problems: [] }),
  types: { needsProject: 'never', exports: 'untouched', policy: undefined },
};

/** A change to a `@ts-ignore`, which only the compiler can judge. */
export const TYPE_COMMENTS: Kind = {
  ...COMMENTS,
  name: 'type-comments',
  title: 'changes a comment for the compiler',
  types: { ...COMMENTS.types, needsProject: 'always' },
};
