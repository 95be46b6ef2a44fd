import type { TSESTree } from '@typescript-eslint/types';
import { refuse, type Refusal } from '../result/reasons.js';
import { BARE_COMMENT } from '../result/silencing.js';
import { overlaps, spanOf, walk, type Node, type Span } from '../syntax/ast.js';
import { DIRECTIVE, isProse } from '../syntax/comments.js';
import type { Source } from '../syntax/source.js';
import { surplus } from '../system/lists.js';
import type { Member } from './change-set.js';
import type { FileChange, Side } from './edited-file.js';
import { dropsComment, silencesTypeChecker } from './refusals.js';

/** Whether a comment is the one that a change set is for. */
export function isTargetComment({ target }: Member, source: Source, comment: TSESTree.Comment): boolean {
  return Boolean(
    target && target.file === source.file && overlaps({ start: target.start, end: target.start + 1 }, spanOf(comment)),
  );
}

function commentsIn({ source, spans }: Side, except?: Member): string[] {
  return source.program.comments
    .filter((comment) => spans.some((span) => overlaps(span, spanOf(comment))))
    .filter((comment) => !(except?.target?.ruleId === BARE_COMMENT && isTargetComment(except, source, comment)))
    .map(({ value }) => value.replace(/\s+/g, ' ').trim());
}

export function keepsFrame({ before, after }: FileChange): Refusal | undefined {
  return frameOf(before.source) === frameOf(after.source)
    ? undefined
    : refuse('unsafe-edit', 'The edit changes a directive, or text outside the script.', 'Leave those as they are.');
}

export function keepsDirectives({ member, before, after }: FileChange): Refusal | undefined {
  const [was, is] = [commentsIn(before, member), commentsIn(after)];
  return [...surplus(is, was), ...surplus(was, is)].some((comment) => DIRECTIVE.test(comment))
    ? refuse(
        'unsafe-edit',
        'The edit adds or drops a comment that silences a tool.',
        'Fix the code itself, without such a comment.',
      )
    : undefined;
}

export function keepsComments({ member, before, after }: FileChange): Refusal | undefined {
  const [dropped] = surplus(commentsIn(before, member), commentsIn(after));
  return dropped === undefined ? undefined : dropsComment(dropped);
}

/** The compiler erases these too, but a member without them is open to more callers. */
export function keepsModifiers({ before, after }: FileChange): Refusal | undefined {
  const modifiersIn = ({ source, spans }: Side): string[] =>
    source.program.tokens
      .filter(
        (token) =>
          /^(private|protected|override)$/.test(token.value) && spans.some((span) => overlaps(span, spanOf(token))),
      )
      .map(({ value }) => value);
  const [dropped] = surplus(modifiersIn(before), modifiersIn(after));
  return dropped ? refuse('unsafe-edit', `The edit drops \`${dropped}\`.`, 'Keep every modifier.') : undefined;
}

function evasion(node: Node): string | undefined {
  const isCast = (other: Node): boolean => other.type === 'TSAsExpression' || other.type === 'TSTypeAssertion';
  const { parent } = node;
  if (node.type === 'TSAnyKeyword') return '`any`';
  if (node.type === 'TSImportType') return '`import("…")` as a type';
  if (node.type === 'TSObjectKeyword' || (node.type === 'TSTypeLiteral' && node.members.length === 0))
    return 'a type that says nothing';
  if (node.type === 'Identifier' && parent?.type === 'TSTypeReference' && /^(Function|Object)$/.test(node.name))
    return 'a type that says nothing';
  if (node.type === 'TSNeverKeyword' && isCast(parent!)) return '`as never`';
  return node.type === 'TSUnknownKeyword' && isCast(parent!) && isCast(parent!.parent!) ? '`as unknown as`' : undefined;
}

function evasionsIn({ source, spans }: Side): string[] {
  const isEdited = (span: Span): boolean => spans.some((edited) => overlaps(edited, span));
  const found: string[] = [];
  walk(source.program, (node) => {
    if (node.type !== 'Program' && !isEdited(spanOf(node))) return false;
    const isAssertion =
      node.type === 'TSNonNullExpression' && isEdited({ start: node.range[1] - 1, end: node.range[1] });
    const what = isAssertion ? '`!`' : evasion(node);
    if (what) found.push(what);
    return true;
  });
  return found;
}

/** The ways to quiet a rule about types without saying anything true. A written `object` may be what the compiler infers. */
export function writesHonestTypes({ before, after }: FileChange): Refusal | undefined {
  const [added] = surplus(evasionsIn(after), evasionsIn(before));
  return added ? silencesTypeChecker(added, 'Write the type that the value has, or `unknown`.') : undefined;
}

/** The comment on an unused declaration may go with it, unless a tool may read it. */
export function dropsOnlyProse({ before, after }: FileChange): Refusal | undefined {
  const kept = new Set(after.source.program.comments.map(({ value }) => value));
  const dropped = before.source.program.comments.find(
    (comment) =>
      !kept.has(comment.value) && !isProse(comment) && before.spans.some((span) => overlaps(span, spanOf(comment))),
  );
  return dropped && dropsComment(dropped.value.trim());
}

/** Directives such as "use strict", and a component's template and styles. */
export function frameOf(source: Source): string {
  const directives = source.program.body.flatMap((node) =>
    node.type === 'ExpressionStatement' ? (node.directive ?? []) : [],
  );
  const { scripts, text } = source;
  const around = scripts.map(({ end }, index) => text.slice(end, scripts[index + 1]?.start));
  return JSON.stringify([directives, text.slice(0, scripts[0]?.start), around]);
}
