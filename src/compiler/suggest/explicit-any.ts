import type TS from 'typescript';
import { inflows } from '../inflows.js';
import {
  accessOn,
  callOf,
  callTaking,
  descendants,
  hasBody,
  isAnyKeyword,
  isCast,
  isCaughtError,
  returnedBy,
  rootName,
  unwrap,
  wrapped,
  type Cast,
} from '../nodes.js';
import { anyReceivers, elementReadsAt } from '../outflows.js';
import type { Suggestion } from '../protocol.js';
import { containsAny, isAny, isNullish } from '../type-facts.js';
import { isWhole, readsOf, siteOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { suggestForCaughtError } from './caught-error.js';
import { fromDemand } from './demanded-types.js';
import {
  fromAssignedKeys,
  fromCallee,
  fromDeletedKeys,
  fromInflows,
  hasMixedCallers,
  hasWhatIsRead,
  holdsOneKindOfObject,
} from './derived-types.js';
import { EditBuilder } from './edit-builder.js';
import { fromTemplateRef } from './template-ref.js';

const MAX_SITES_TOGETHER = 6;

/** In `useMutation({ onError: (error: any) => … })`, the context has its `any` from the annotation, and a default without it. */
function mayDecideTypeArgument({ checker }: TypedProgram, fn: TS.SignatureDeclaration): boolean {
  const options = ts.isPropertyAssignment(fn.parent) ? fn.parent.parent : fn.parent;
  const call = ts.isObjectLiteralExpression(options) ? callTaking(options) : undefined;
  const callee = call && !call.typeArguments && checker.getResolvedSignature(call)?.declaration;
  return Boolean(callee && (callee as TS.SignatureDeclaration).typeParameters?.some((parameter) => parameter.default));
}

/** Removes the annotation, the cast or the type argument, where inference or the context knows the type. */
function deletion(program: TypedProgram, { annotation, holder }: TypeSite): Suggestion[] {
  const { checker } = program;
  const builder = new EditBuilder(program);
  const isKnown = (type: TS.Type | undefined, reads = readsOf(program, holder)): boolean =>
    type !== undefined &&
    !containsAny(program, type) &&
    !isNullish(type) &&
    !/^(\{\}|never\[\])$/.test(checker.typeToString(type)) &&
    hasWhatIsRead(program, reads, type);
  if (isCast(holder)) {
    // The casts of one statement go together or not at all, since half of them gone would only look odd.
    const statement = ts.findAncestor(holder, ts.isStatement)!;
    const casts = descendants(statement, isCast).filter(
      (cast) =>
        isAnyKeyword(cast.type) &&
        ts.findAncestor(cast, ts.isStatement) === statement &&
        ts.findAncestor(cast, hasBody) === ts.findAncestor(holder, hasBody),
    );
    const all = casts.includes(holder) ? casts : [holder];
    const isNeedless = (cast: Cast): boolean => {
      const type = program.typeOf(cast.expression);
      const restsOnAnother = all.some((inner) => inner !== cast && inner.pos >= cast.pos && inner.end <= cast.end);
      return !isCast(wrapped(cast).parent) && (restsOnAnother || isNullish(type) || isKnown(type, [cast]));
    };
    for (const cast of all) builder.removeCast(cast);
    return all.every(isNeedless) ? builder.build() : [];
  }
  if (ts.isCallOrNewExpression(holder)) {
    const [first] = holder.arguments ?? [];
    const { pos, end, length } = holder.typeArguments!;
    const isInferred =
      length === 1 &&
      first &&
      inflows(program, { node: annotation, annotation, holder }) &&
      isKnown(program.typeOf(first));
    return isInferred
      ? builder.replace(holder, '', pos - 1, holder.getSourceFile().text.indexOf('>', end) + 1).build()
      : [];
  }
  if (hasBody(holder) || ts.isPropertySignature(holder)) return [];
  if (holder.initializer)
    return isKnown(program.typeOf(holder.initializer)) ? builder.removeAnnotation(annotation).build() : [];
  if (!ts.isParameter(holder) || holder.questionToken) return [];
  const fn = holder.parent;
  const context = ts.isMethodDeclaration(fn)
    ? ts.isObjectLiteralExpression(fn.parent) && checker.getContextualType(fn.parent)
    : ts.isExpression(fn) && checker.getContextualType(fn);
  // A refused deletion is not tried again, so it waits until the context has a type for this parameter.
  const given = (context || undefined)?.getNonNullableType().getCallSignatures()[0]?.parameters[
    fn.parameters.indexOf(holder)
  ];
  const isUntyped = given && isAny(checker.getTypeOfSymbol(given)) && !mayDecideTypeArgument(program, fn);
  return context && !isAny(context) && !isUntyped ? builder.removeAnnotation(annotation).build() : [];
}

/** `first(list: any[]): any` becomes `first<T>(list: T[]): T`, where the value only passes through. */
function typeParameter(program: TypedProgram, { holder }: TypeSite): Suggestion[] {
  const fn = ts.isParameter(holder) ? holder.parent : holder;
  if (!hasBody(fn) || fn.typeParameters || ts.isConstructorDeclaration(fn) || ts.isAccessor(fn)) return [];
  const anysIn = (type: TS.TypeNode | undefined): TS.Node[] => (type ? descendants(type, isAnyKeyword) : []);
  const roots = new Set(returnedBy(fn).flatMap((value) => descendants(value, ts.isIdentifier).map(({ text }) => text)));
  const passing = fn.parameters.filter(({ name, type }) => anysIn(type).length === 1 && roots.has(name.getText()));
  const returnsIt = fn.type
    ? anysIn(fn.type).length === 1
    : returnedBy(fn).every(
        (value) =>
          passing.some(({ name }) => name.getText() === rootName(unwrap(value))) &&
          containsAny(program, program.typeOf(value)),
      );
  const isRead = passing.some(
    (parameter) =>
      isAnyKeyword(parameter.type!) && program.usesOf(parameter).some((use) => accessOn(use) ?? callOf(use)),
  );
  if (
    passing.length === 0 ||
    !returnsIt ||
    isRead ||
    (holder !== fn && !passing.includes(holder as TS.ParameterDeclaration))
  )
    return [];
  const builder = new EditBuilder(program);
  const name = ['T', 'U', 'V'].find((candidate) => !builder.writerAt(fn).names.inScope(candidate));
  if (!name) return [];
  const comma = ts.isArrowFunction(fn) && fn.getSourceFile().languageVariant === ts.LanguageVariant.JSX ? ',' : '';
  builder.insert(fn, fn.parameters.pos - 1, `<${name}${comma}>`);
  for (const keyword of [...passing.map(({ type }) => type), fn.type].flatMap(anysIn)) builder.replace(keyword, name);
  return builder.build();
}

/** Whether code looks into the value, or into an element of `any[]`, with no test of its type. A cheap way to refute `unknown`. */
function isReadUnguarded(program: TypedProgram, site: TypeSite): boolean {
  return (isWhole(site) ? readsOf(program, site.holder) : elementReadsAt(program, site)).some((read) => {
    if (!(accessOn(read) ?? callOf(read)) || !isAny(program.typeOf(read))) return false;
    const name = read.getText().replace(/\W/g, '.');
    const test = new RegExp(`(\\b(typeof|in) |\\b(is|has|assert)\\w*\\()${name}(?![\\w.?])|${name} instanceof `);
    return !test.test(read.getSourceFile().text);
  });
}

/** `unknown`, together with every `any` that the value flows into, since otherwise the `any` would only move there. */
function unknownTogether(program: TypedProgram, first: TypeSite): Suggestion[] {
  const sites = [first];
  for (const from of sites) {
    if (isCast(from.holder) || isReadUnguarded(program, from) || holdsOneKindOfObject(program, from)) return [];
    for (const keyword of anyReceivers(program, from.holder)) {
      const site = keyword && siteOf(keyword);
      if (!site || sites.length > MAX_SITES_TOGETHER) return [];
      if (!sites.some((known) => known.node === keyword)) sites.push(site);
    }
  }
  const builder = new EditBuilder(program);
  for (const { node } of sites) builder.replace(ts.isUnionTypeNode(node.parent) ? node.parent : node, 'unknown');
  return builder.build(true);
}

/** What a careful maintainer would write for an `any`, best first. */
export function suggestForAny(program: TypedProgram, keyword: TS.TypeNode): Suggestion[] {
  const site = siteOf(keyword);
  if (!site) return [];
  if (isCaughtError(site.holder)) return suggestForCaughtError(program, site.holder);
  // The script does not show what a template puts into a ref.
  const ofTemplate = fromTemplateRef(program, site);
  if (ofTemplate) return ofTemplate;
  // Without its annotation, a record would have just the keys that it starts with.
  const isRecord = /^Record</.test(site.annotation.getText()) && ts.isVariableDeclaration(site.holder);
  const first = isRecord ? [fromInflows, deletion] : [deletion, typeParameter, fromInflows];
  const sources = hasMixedCallers(program, site)
    ? [deletion, typeParameter, fromCallee, unknownTogether, fromInflows]
    : [...first, fromCallee, fromDemand, fromAssignedKeys, fromDeletedKeys, unknownTogether];
  return sources.flatMap((source) => source(program, site));
}
