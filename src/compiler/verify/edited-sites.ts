import type TS from 'typescript';
import { overlaps } from '../../syntax/ast.js';
import { descendants, hasBody, isAnyKeyword, isCast, unwrap } from '../nodes.js';
import type { BatchChange } from '../protocol.js';
import { siteOf, type Holder, type TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import type { ProgramPair } from './program-pair.js';

/** The nodes of a kind that a change's edits replace or remove. */
export function editedNodes<Found extends TS.Node>(
  { before }: ProgramPair,
  { edits }: BatchChange,
  test: (node: TS.Node) => node is Found,
): Found[] {
  const found: Found[] = [];
  for (const [name, own] of Object.entries(edits)) {
    before.visitAround(name, own, (node) => {
      if (!test(node)) return;
      const place = before.placeOf(node);
      if (place && own.some((edit) => overlaps(edit, place))) found.push(node);
    });
  }
  return found;
}

/** The outermost types that a change wrote or wrote in. */
export function writtenSites({ after }: ProgramPair, { places }: BatchChange): TypeSite[] {
  const sites = new Set<TS.TypeNode>();
  for (const { file, start, end } of places.filter((place) => place.start < place.end)) {
    after.visitAround(file, [{ start, end }], (node) => {
      const place = ts.isSourceFile(node) ? undefined : after.placeOf(node);
      if (place && !overlaps(place, { start, end })) return false;
      if (!place || !ts.isTypeNode(node) || ts.isExpressionWithTypeArguments(node)) return true;
      const isWhollyNew = start <= place.start && place.end <= end;
      const holdsTypes = ts.forEachChild(node, (child) => ts.isTypeNode(child) || ts.isTypeElement(child));
      if (isWhollyNew || !holdsTypes) sites.add(node);
      return !isWhollyNew;
    });
  }
  return [...sites].flatMap((node) => siteOf(node) ?? []);
}

/** Whether the holder had no annotation before: the change wrote its colon too. */
export function isWhollyWritten({ after }: ProgramPair, { places }: BatchChange, { annotation }: TypeSite): boolean {
  const colon = after.placeOf(annotation, annotation.pos - 1, annotation.pos);
  return colon !== undefined && places.some((place) => place.file === colon.file && overlaps(place, colon));
}

/** The type of a holder's value, and the holder after the change, which may have lost its annotation. */
export function holderAfter(pair: ProgramPair, holder: Holder): { type: TS.Type; holder?: Holder } | undefined {
  const { after } = pair;
  if (hasBody(holder)) {
    const fn = pair.counterpart(holder);
    return fn && { type: after.checker.getSignatureFromDeclaration(fn)!.getReturnType(), holder: fn };
  }
  if (ts.isCallOrNewExpression(holder)) {
    const call = pair.counterpart(holder);
    return call && { type: after.typeOf(call), holder: call };
  }
  if (!isCast(holder)) {
    const name = pair.counterpart(holder.name);
    return name && { type: after.typeOf(ts.isMemberName(name) ? name : name.parent), holder: name.parent as Holder };
  }
  let value: TS.Node | undefined = pair.counterpart(unwrap(holder.expression));
  while (value && (ts.isParenthesizedExpression(value.parent) || isCast(value.parent))) value = value.parent;
  return value && { type: after.typeOf(value) };
}

export function holderType(program: TypedProgram, holder: Holder): TS.Type {
  if (hasBody(holder)) return program.checker.getSignatureFromDeclaration(holder)!.getReturnType();
  return program.typeOf('name' in holder && ts.isMemberName(holder.name) ? holder.name : holder);
}

/** Types of two programs can be compared only as text. */
export function printed({ checker }: TypedProgram, type: TS.Type): string {
  return checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);
}

/** Whether an `any` stays as it was, in another spelling of its type: `any[]` for `Array<any>`. */
export function isRespelt(pair: ProgramPair, keyword: TS.TypeNode): boolean {
  const site = siteOf(keyword);
  const now = site && holderAfter(pair, site.holder);
  const annotation = now?.holder && 'type' in now.holder ? now.holder.type : undefined;
  if (!site || !now || !annotation) return false;
  return (
    descendants(annotation, isAnyKeyword).length === descendants(site.annotation, isAnyKeyword).length &&
    printed(pair.after, now.type) === printed(pair.before, holderType(pair.before, site.holder))
  );
}

/** Whether a written type only has words that the change took from another place, as when a type becomes an interface. */
export function isMoved({ before }: ProgramPair, { edits }: BatchChange, { annotation }: TypeSite): boolean {
  const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];
  const replaced = Object.entries(edits).flatMap(([name, own]) =>
    own.flatMap(({ start, end }) => wordsOf(before.textOf(before.file(name)!).slice(start, end))),
  );
  return wordsOf(annotation.getText()).every((word) => replaced.includes(word));
}
