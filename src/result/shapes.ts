/** A declared type, as far as inputs can be generated for it. Where a part is missing, any value may stand. */
export type Shape =
  | { kind: 'string' | 'number' | 'boolean' | 'bigint' | 'date' | 'regexp' | 'undefined' }
  | { kind: 'constant'; value: string | number | boolean | null }
  | { kind: 'union'; members: Shape[] }
  /** `of` is the type of the elements, or of the result. */
  | { kind: 'array' | 'set' | 'map' | 'promise' | 'function'; of?: Shape; key?: Shape }
  | { kind: 'tuple'; elements: { of?: Shape }[] }
  | { kind: 'object'; properties: Record<string, Shape | undefined> };

type Primitive = string | number | boolean | bigint | symbol | null | undefined;

export const UNDEFINED: Shape = { kind: 'undefined' };
export const NULL: Shape = { kind: 'constant', value: null };

export function membersOf(shape: Shape): Shape[] {
  return shape.kind === 'union' ? shape.members : [shape];
}

/** One member that is unknown makes the whole unknown. */
export function unionOf(shapes: (Shape | undefined)[]): Shape | undefined {
  if (shapes.length === 0 || shapes.includes(undefined)) return undefined;
  return { kind: 'union', members: (shapes as Shape[]).flatMap(membersOf) };
}

export function propertyOf(shape: Shape | undefined, key: string): Shape | undefined {
  return shape?.kind === 'object' && Object.hasOwn(shape.properties, key) ? shape.properties[key] : undefined;
}

export function fits(shape: Shape | undefined, value: Primitive | [Primitive]): boolean {
  if (!shape) return true;
  return membersOf(shape).some((member) => {
    if (Array.isArray(value)) return member.kind === 'array' && fits(member.of, value[0]);
    return member.kind === 'constant' ? member.value === value : value !== null && member.kind === typeof value;
  });
}

export function orUndefined(shape: Shape | undefined, isOptional: boolean | undefined): Shape | undefined {
  return isOptional ? unionOf([shape, UNDEFINED]) : shape;
}
