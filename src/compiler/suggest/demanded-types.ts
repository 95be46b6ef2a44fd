import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import { isCast } from '../nodes.js';
import { anyReceivers, outflows } from '../outflows.js';
import type { Suggestion } from '../protocol.js';
import { containsAny, isAny, isNullish, isUnknown, membersOf } from '../type-facts.js';
import { isWhole, siteOf, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';

const MAX_SITES_TOGETHER = 6;

/** What the code reads of a site's value: for the `any` of `get<{ rows: any[] }>()`, the result's `rows`. */
function valuesAt(program: TypedProgram, site: TypeSite): { values: TS.Expression[]; isList: boolean } {
  const isList = ts.isArrayTypeNode(site.node.parent);
  const own = isList ? (site.node.parent as TS.TypeNode) : site.node;
  const { parent } = own;
  if (ts.isPropertySignature(parent) && parent !== site.holder) return { values: outflows(program, parent), isList };
  return { values: isWhole({ ...site, node: own }) ? outflows(program, site.holder) : [], isList };
}

/** A setter takes a function too, and an optional parameter `undefined`. What is left must be one type. */
function onlyTypeOf(expected: TS.Type): TS.Type | undefined {
  const [only, other] = membersOf(expected).filter((type) => !isNullish(type) && type.getCallSignatures().length === 0);
  return other ? undefined : only;
}

/** The one type of the project that the code hands a site's value to, as `rows` go to a `Row[]`. */
export function demandedType(program: TypedProgram, site: TypeSite): TS.Type | undefined {
  const { values, isList } = valuesAt(program, site);
  // A key or an element of the value says nothing of the whole.
  const whole = values.filter(
    (value) =>
      program.checker.isArrayLikeType(program.typeOf(value).getNonNullableType()) === isList &&
      !(ts.isPropertyAccessExpression(value) && isAny(program.typeOf(value.expression))) &&
      !ts.isElementAccessExpression(value) &&
      !isCast(value.parent),
  );
  const expected = whole
    .flatMap((value) => program.checker.getContextualType(value) ?? [])
    .filter((type) => !containsAny(program, type) && !isUnknown(type));
  const [type, other] = unique(expected.map(onlyTypeOf).map((each) => (isList ? each?.getNumberIndexType() : each)));
  const named = type && (type.aliasSymbol ?? type.symbol);
  const isOwn = named?.declarations?.some(
    (node) => program.isOwn(node) && !ts.isTypeLiteralNode(node) && !ts.isTypeParameterDeclaration(node),
  );
  return isOwn && other === undefined && expected.length > 0 && unique(expected.map(onlyTypeOf)).every(Boolean)
    ? type
    : undefined;
}

/** The declared type at the end of a path of `any`s, for all of them in one change. */
export function fromDemand(program: TypedProgram, first: TypeSite): Suggestion[] {
  const sites = [first];
  for (const from of sites) {
    const member = ts.findAncestor(from.node, ts.isPropertySignature);
    const holder = member && member.pos >= from.annotation.pos ? member : from.holder;
    for (const keyword of anyReceivers(program, holder)) {
      const site = keyword && siteOf(keyword);
      if (
        !site ||
        sites.length > MAX_SITES_TOGETHER ||
        ts.isArrayTypeNode(keyword.parent) !== ts.isArrayTypeNode(first.node.parent)
      )
        return [];
      if (!sites.some(({ node }) => node === keyword)) sites.push(site);
    }
  }
  const [type, other] = unique(sites.flatMap((site) => demandedType(program, site) ?? []));
  if (!type || other || sites.some(({ holder }) => isCast(holder) && !isAny(program.typeOf(holder.expression))))
    return [];
  const builder = new EditBuilder(program);
  for (const { node } of sites) {
    const text = builder.writerAt(node).write(type);
    if (!text) return [];
    builder.replace(node, text);
  }
  return builder.build();
}
