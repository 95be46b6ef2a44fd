import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import { unique } from '../../system/lists.js';
import { inflows } from '../inflows.js';
import { accessOn, assignedTo, callTaking, hasBody, isCast } from '../nodes.js';
import { outflows } from '../outflows.js';
import type { Suggestion } from '../protocol.js';
import { containsAny, isAny, isNullish, isPrimitive, isUnknown, membersOf, widened } from '../type-facts.js';
import { partAt, readsOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { hasOutsideCallers } from '../visibility.js';
import { EditBuilder } from './edit-builder.js';
import { propertyKey } from './type-writer.js';

/** Whether the code's reads of a value would all be found in this type. A cheap way to refute most candidates. */
export function hasWhatIsRead(program: TypedProgram, reads: TS.Expression[], type: TS.Type): boolean {
  const apparent = program.checker.getApparentType(program.checker.getNonNullableType(type));
  return (
    type.isUnion() ||
    reads.every((read) => {
      const name = accessOn(read)?.name.text;
      return !name || program.checker.getPropertyOfType(apparent, name) || apparent.getStringIndexType();
    })
  );
}

/** The few types that hold all of these. Nothing, if they are too unlike for one name. */
function commonTypes(program: TypedProgram, types: TS.Type[]): TS.Type[] | undefined {
  const { checker } = program;
  const all = unique(types.map((type) => (isNullish(type) ? type : widened(program, type))));
  if (all.some((type) => containsAny(program, type) || isUnknown(type)) || all.every(isNullish)) return undefined;
  const isNamed = (type: TS.Type): number => Number(!/^__/.test((type.aliasSymbol ?? type.symbol)?.name ?? '__'));
  const kept: TS.Type[] = [];
  // Without `strictNullChecks` any type holds `null`, but a reader should still see that it occurs.
  for (const type of all.filter((each) => !isNullish(each)).sort((a, b) => isNamed(b) - isNamed(a))) {
    if (kept.some((other) => checker.isTypeAssignableTo(type, other))) continue;
    kept.splice(
      0,
      kept.length,
      ...kept.filter((other) => !checker.isTypeAssignableTo(other, type) || isNamed(other) > isNamed(type)),
      type,
    );
  }
  const isMissing = (type: TS.Type): boolean => !kept.flatMap(membersOf).some(({ flags }) => flags === type.flags);
  const nullish = all.filter((type) => isNullish(type) && isMissing(type));
  return kept.filter((type) => !isPrimitive(type)).length > 1 ? undefined : [...kept, ...nullish];
}

/** Replaces the site's type, with parentheses where a union needs them. `any | undefined` keeps its second half. */
export function replacing(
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

export function fromInflows(program: TypedProgram, site: TypeSite): Suggestion[] {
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
  const written = (all: TS.Type[]): Suggestion[] =>
    replacing(program, site, (builder) => builder.writerAt(site.node).write(...all));
  // A variable that another function fills is `undefined` until then.
  const isEmptyAtFirst =
    site.node === site.annotation &&
    (ts.isVariableDeclaration(holder) || ts.isPropertyDeclaration(holder)) &&
    !holder.initializer &&
    !holder.exclamationToken &&
    !isTestFile(program.nameOf(holder)) &&
    readsOf(program, holder)
      .filter(assignedTo)
      .every(
        (use) =>
          ts.findAncestor(use, hasBody) !== ts.findAncestor(holder, hasBody) &&
          !ts.isConstructorDeclaration(ts.findAncestor(use, hasBody) ?? use),
      );
  return [...(isEmptyAtFirst ? written([...types, program.checker.getUndefinedType()]) : []), ...written(types)];
}

/** Callers that pass unlike values say little about what a function accepts. */
export function hasMixedCallers(program: TypedProgram, site: TypeSite): boolean {
  const types = ts.isParameter(site.holder) ? commonTypes(program, inflows(program, site) ?? []) : undefined;
  return types !== undefined && types.filter((type) => !isNullish(type)).length > 1;
}

/** Only objects of one type arrive, in code that no other file calls. Its maintainer would name that type, and not write `unknown`. */
export function holdsOneKindOfObject(program: TypedProgram, site: TypeSite): boolean {
  const { holder } = site;
  if (ts.isParameter(holder) && hasOutsideCallers(holder.parent)) return false;
  const isPassedOn = outflows(program, holder).some((value) => callTaking(value) ?? ts.isJsxExpression(value.parent));
  const types = isPassedOn ? commonTypes(program, inflows(program, site) ?? []) : undefined;
  return types?.every((type) => isNullish(type) || !isPrimitive(type)) ?? false;
}

/** The type of the parameter that the value is passed to, where that is the same everywhere. */
export function fromCallee(program: TypedProgram, site: TypeSite): Suggestion[] {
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
export function fromAssignedKeys(program: TypedProgram, site: TypeSite): Suggestion[] {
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

/** A copy from which keys are deleted, `const body: any = { ...form }`, becomes a `Partial` of its source. */
export function fromDeletedKeys(program: TypedProgram, site: TypeSite): Suggestion[] {
  const { holder, node, annotation } = site;
  const literal = ts.isVariableDeclaration(holder) && holder.initializer;
  if (node !== annotation || !literal || !ts.isObjectLiteralExpression(literal)) return [];
  const [spread, other] = literal.properties;
  if (!spread || other || !ts.isSpreadAssignment(spread)) return [];
  const isDeleted = (read: TS.Expression): boolean => ts.isDeleteExpression(accessOn(read)?.parent ?? read);
  const type = program.typeOf(spread.expression);
  if (!readsOf(program, holder).some(isDeleted) || containsAny(program, type)) return [];
  const source = spread.expression.getText();
  return replacing(program, site, (builder) => {
    const written = builder.writerAt(node).write(type);
    if (written && !written.includes('{')) return `Partial<${written}>`;
    return /^[\w$.]+$/.test(source) ? `Partial<typeof ${source}>` : undefined;
  });
}
