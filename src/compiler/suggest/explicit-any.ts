import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import { inflows } from '../inflows.js';
import {
  accessOn,
  assignedTo,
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
import { anyReceivers, outflows } from '../outflows.js';
import type { Suggestion } from '../protocol.js';
import { containsAny, isAny, isNullish, isPrimitive, isUnknown, widened } from '../type-facts.js';
import { partAt, readsOf, siteOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { hasOutsideCallers } from '../visibility.js';
import { suggestForCaughtError } from './caught-error.js';
import { EditBuilder } from './edit-builder.js';
import { propertyKey } from './type-writer.js';

const MAX_SITES_TOGETHER = 6;

/** Whether the code's reads of a value would all be found in this type. A cheap way to refute most candidates. */
function hasWhatIsRead(program: TypedProgram, reads: TS.Expression[], type: TS.Type): boolean {
  const apparent = program.checker.getApparentType(program.checker.getNonNullableType(type));
  return (
    type.isUnion() ||
    reads.every((read) => {
      const name = accessOn(read)?.name.text;
      return !name || program.checker.getPropertyOfType(apparent, name) || apparent.getStringIndexType();
    })
  );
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
  return context && !isAny(context) ? builder.removeAnnotation(annotation).build() : [];
}

/** The few types that hold all of these. Nothing, if they are too unlike for one name. */
function commonTypes(program: TypedProgram, types: TS.Type[]): TS.Type[] | undefined {
  const { checker } = program;
  const all = unique(types.map((type) => (isNullish(type) ? type : widened(program, type))));
  if (all.some((type) => containsAny(program, type) || isUnknown(type)) || all.every(isNullish)) return undefined;
  const isNamed = (type: TS.Type): number => Number(!/^__/.test((type.aliasSymbol ?? type.symbol)?.name ?? '__'));
  const kept: TS.Type[] = [];
  for (const type of all.sort((a, b) => isNamed(b) - isNamed(a))) {
    if (kept.some((other) => checker.isTypeAssignableTo(type, other))) continue;
    kept.splice(
      0,
      kept.length,
      ...kept.filter((other) => !checker.isTypeAssignableTo(other, type) || isNamed(other) > isNamed(type)),
      type,
    );
  }
  return kept.filter((type) => !isPrimitive(type)).length > 1 ? undefined : kept;
}

/** Replaces the site's type, with parentheses where a union needs them. `any | undefined` keeps its second half. */
function replacing(
  program: TypedProgram,
  { node }: TypeSite,
  write: (builder: EditBuilder) => string | undefined,
): Suggestion[] {
  const builder = new EditBuilder(program);
  let text = write(builder);
  const siblings = ts.isUnionTypeNode(node.parent) ? node.parent.types.map((type) => type.getText()) : [];
  const isOptional = (node.parent as TS.ParameterDeclaration).questionToken;
  for (const known of isOptional ? ['undefined'] : siblings)
    text = text?.replace(new RegExp(` \\| ${known.replace(/\W/g, '.')}(?= \\||$)`), '');
  const isLoose = ts.isArrayTypeNode(node.parent) && /^[^{<]*([|&]|=>)|[}>] \| \w+$/.test(text ?? '');
  return text ? builder.replace(node, isLoose ? `(${text})` : text).build() : [];
}

function fromInflows(program: TypedProgram, site: TypeSite): Suggestion[] {
  const { holder } = site;
  if (isCast(holder) || (ts.isParameter(holder) && hasOutsideCallers(holder.parent))) return [];
  const types = commonTypes(program, inflows(program, site) ?? []);
  if (!types) return [];
  const [main] = types.filter((type) => !isNullish(type));
  if (
    site.node === site.annotation &&
    types.length === 1 &&
    !hasBody(holder) &&
    !hasWhatIsRead(program, readsOf(program, holder), main!)
  )
    return [];
  return replacing(program, site, (builder) => builder.writerAt(site.node).write(...types));
}

/** The type of the parameter that the value is passed to, where that is the same everywhere. */
function fromCallee(program: TypedProgram, site: TypeSite): Suggestion[] {
  const { checker } = program;
  const { holder } = site;
  if (!ts.isParameter(holder) && !ts.isVariableDeclaration(holder)) return [];
  const expected = outflows(program, holder)
    .filter(
      (value) => ts.isIdentifier(value) && callTaking(value) && program.symbolOf(value)?.valueDeclaration === holder,
    )
    .flatMap((value) => checker.getContextualType(value) ?? [])
    .filter((type) => !isAny(type) && !isUnknown(type));
  const [type, other] = unique(expected.map((each) => checker.getNonNullableType(each)));
  // A union is only an upper bound, as with `SetStateAction<T>` or the argument of `new Date`.
  if (!type || other || (type.isUnion() && !(isPrimitive(type) && type.aliasSymbol)) || containsAny(program, type))
    return [];
  if (!ts.isParameter(holder) && (type.aliasSymbol ?? type.symbol)?.name === 'Record') return [];
  const whole = isPrimitive(type) || site.node === site.annotation || ts.isVariableDeclaration(holder);
  const part = whole ? type : partAt(program, site, type);
  const target = whole ? { ...site, node: site.annotation } : site;
  return part ? replacing(program, target, (builder) => builder.writerAt(site.node).write(part)) : [];
}

/** `const params: any = { page }` with a later `params.status = status` becomes `{ page: number; status?: string }`. */
function fromAssignedKeys(program: TypedProgram, site: TypeSite): Suggestion[] {
  const { holder, node, annotation } = site;
  const literal = ts.isVariableDeclaration(holder) && holder.initializer;
  if (node !== annotation || !literal || !ts.isObjectLiteralExpression(literal)) return [];
  const first = new Map(
    program
      .typeOf(literal)
      .getProperties()
      .map((key) => [key.name, [program.checker.getTypeOfSymbol(key)]]),
  );
  const keys = new Map(first);
  for (const read of readsOf(program, holder)) {
    const access = accessOn(read);
    const value = access && assignedTo(access);
    if (value) keys.set(access.name.text, [...(keys.get(access.name.text) ?? []), program.typeOf(value)]);
  }
  const members = [...keys].map(([name, types]) => ({ name, types: commonTypes(program, types) }));
  if (keys.size === first.size || members.some(({ types }) => !types)) return [];
  return replacing(program, site, (builder) => {
    const writer = builder.writerAt(node);
    const texts = members.map(({ name, types }) => {
      const text = writer.write(...types!);
      return (
        text &&
        `${propertyKey(name, writer.quote)}${first.has(name) ? `: ${text}` : `?: ${text.replace(/ \| undefined$/, '')}`}`
      );
    });
    const text = `{ ${texts.join('; ')} }`;
    if (!texts.includes(undefined) && text.length <= 90) return text;
    const values = members.flatMap(({ types }) => types!);
    const entry = values.every(isPrimitive) ? writer.write(...values) : undefined;
    return entry && `Record<string, ${entry}>`;
  });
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

/** `unknown`, together with every `any` that the value flows into, since otherwise the `any` would only move there. */
function unknownTogether(program: TypedProgram, first: TypeSite): Suggestion[] {
  const sites = [first];
  for (const { holder, node, annotation } of sites) {
    const isReadUnguarded =
      node === annotation &&
      readsOf(program, holder).some((read) => (accessOn(read) ?? callOf(read)) && isAny(program.typeOf(read)));
    const scope = ts.findAncestor(holder.parent, hasBody)?.getText() ?? '';
    if (isCast(holder) || (isReadUnguarded && !/\b(typeof|instanceof|in|is[A-Z]\w*)\b/.test(scope))) return [];
    for (const keyword of anyReceivers(program, holder)) {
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
  return [deletion, typeParameter, fromInflows, fromCallee, fromAssignedKeys, unknownTogether].flatMap((source) =>
    source(program, site),
  );
}
