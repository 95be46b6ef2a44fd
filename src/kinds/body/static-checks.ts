import type { Variable } from '@typescript-eslint/scope-manager';
import { dropsComment, silencesTypeChecker } from '../../changes/refusals.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { contains, nodesIn, spanOf, type Node } from '../../syntax/ast.js';
import { DIRECTIVE } from '../../syntax/comments.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { outerReferences, variablesIn } from '../../syntax/scope.js';
import { surplus } from '../../system/lists.js';
import { checkCompiledText } from './compiled-text.js';
import { checkPointless } from './pointless-edits.js';
import { checkInnerTypes, checkSignature } from './signature.js';
import { checkSvelte } from './svelte.js';
import { checkTopLevel } from './top-level.js';

const PURE_BUILT_INS = new Set(
  `undefined NaN Infinity Array BigInt Boolean JSON Map Math Number Object Promise Reflect RegExp Set String Symbol
  WeakMap WeakSet Error RangeError TypeError isFinite isNaN parseFloat parseInt
  decodeURI decodeURIComponent encodeURI encodeURIComponent`.split(/\s+/),
);

function commentsIn({ source, fn }: Version): string[] {
  return source.program.comments
    .filter((comment) => contains(fn, spanOf(comment)))
    .map(({ value }) => value.replace(/\s+/g, ' ').trim());
}

function checkComments({ before, after }: Change): Refusal | undefined {
  const [was, is] = [commentsIn(before), commentsIn(after)];
  if (surplus(is, was).some((comment) => DIRECTIVE.test(comment))) {
    return refuse(
      'unsafe-edit',
      'The edit adds a comment that silences a tool.',
      'Fix the code itself, without such a comment.',
    );
  }
  const [dropped] = surplus(was, is);
  return dropped === undefined ? undefined : dropsComment(dropped);
}

/** Some rules fall silent for any comment, or for a `void`, though nothing was mended. */
export function checkCodeChanged({ before, after }: Change): Refusal | undefined {
  const tokensOf = ({ source, fn }: Version): string =>
    source.program.tokens
      .filter((token) => contains(fn, spanOf(token)) && token.value !== 'void')
      .map(({ value }) => value)
      .join(' ');
  const isOnlyAdded =
    after.fn.end - after.fn.start > before.fn.end - before.fn.start && tokensOf(before) === tokensOf(after);
  const silences =
    commentsIn(after).length > commentsIn(before).length ||
    after.source.slice(after.fn).split('void').length > before.source.slice(before.fn).split('void').length;
  return isOnlyAdded && silences
    ? refuse(
        'unsafe-edit',
        'The edit only adds a comment or a `void`, which silences the rule.',
        'Fix the code itself.',
      )
    : undefined;
}

function typeEscape(node: Node): string[] {
  if (node.type === 'TSAnyKeyword') return ['`any`'];
  if (node.type === 'TSNonNullExpression' || (node.type === 'VariableDeclarator' && node.definite)) return ['`!`'];
  if (node.type !== 'TSAsExpression' && node.type !== 'TSTypeAssertion') return [];
  const { typeAnnotation: type } = node;
  const isConst =
    type.type === 'TSTypeReference' && type.typeName.type === 'Identifier' && type.typeName.name === 'const';
  return isConst ? [] : ['a cast'];
}

export function checkTypeEscapes({ before, after }: Change): Refusal | undefined {
  const [added] = surplus(nodesIn(after.fn.node).flatMap(typeEscape), nodesIn(before.fn.node).flatMap(typeEscape));
  return added ? silencesTypeChecker(added, 'Fix it without casts, `any` or `!`.') : undefined;
}

function outsideNames({ source, fn }: Version): string[] {
  const names = outerReferences(source, fn)
    .filter(({ identifier, resolved }) => resolved?.defs.length || !PURE_BUILT_INS.has(identifier.name))
    .map(({ identifier }) => identifier.name);
  const imports = nodesIn(fn.node).filter(({ type }) => type === 'ImportExpression' || type === 'MetaProperty');
  return [
    ...names,
    ...imports.map((node) => source.slice(spanOf(node)).replace(/["`]/g, "'").replace("('node:", "('")),
  ];
}

function checkOutsideNames({ before, after }: Change): Refusal | undefined {
  const used = new Set(outsideNames(before));
  const name = outsideNames(after).find((candidate) => !used.has(candidate));
  if (name === undefined) return undefined;
  return refuse(
    'unsafe-edit',
    `The edit uses ${name}, which the function did not use before.`,
    "Use only the function's own variables and the names that it already uses.",
  );
}

/** Whether code can reach a use of the variable before `declared`, directly or through hoisted functions. */
function reachableEarly(variable: Variable, declared: number, all: Variable[], seen = new Set<Variable>()): boolean {
  if (seen.has(variable)) return false;
  seen.add(variable);
  return variable.references.some(({ identifier, init }) => {
    if (init) return false;
    const hoisted = all.find(
      ({ scope, defs: [def] }) =>
        def?.type === 'FunctionName' &&
        def.node.type === 'FunctionDeclaration' &&
        scope.variableScope === variable.scope.variableScope &&
        contains(spanOf(def.node), spanOf(identifier)),
    );
    return hoisted ? reachableEarly(hoisted, declared, all, seen) : identifier.range[0] < declared;
  });
}

function namesUsableEarly({ source, fn }: Version): string[] {
  const all = variablesIn(source, fn);
  return all
    .filter((variable) => {
      const [def] = variable.defs;
      return def?.type === 'Variable' && def.parent.kind !== 'var' && reachableEarly(variable, def.node.range[0], all);
    })
    .map(({ name }) => name);
}

/** A `var` may be read before its line and a `let` may not. A rare path can do that, so running the code is not enough. */
export function checkEarlyUse({ before, after }: Change): Refusal | undefined {
  const [name] = surplus(namesUsableEarly(after), namesUsableEarly(before));
  if (name === undefined) return undefined;
  return refuse(
    'changes-behaviour',
    `${name} could be used before its declaration, which throws for let and const.`,
    'Declare it before its first use.',
  );
}

/** The refusals that reading both versions is enough for. */
export function checkBodyStatically(change: Change, isOwnFix = false): Refusal | undefined {
  return (
    checkSignature(change) ??
    checkComments(change) ??
    checkTypeEscapes(change) ??
    (isOwnFix ? undefined : (checkInnerTypes(change) ?? checkCodeChanged(change))) ??
    checkOutsideNames(change) ??
    checkCompiledText(change) ??
    checkSvelte(change) ??
    checkPointless(change) ??
    checkEarlyUse(change) ??
    checkTopLevel(change)
  );
}
