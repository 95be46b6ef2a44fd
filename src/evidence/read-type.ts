import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { lastName, type Node } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { literalOf } from './names-and-literals.js';
import { NULL, UNDEFINED, unionOf, type Shape } from './shapes.js';

const KEYWORDS: Record<string, Shape> = {
  TSStringKeyword: { kind: 'string' },
  TSNumberKeyword: { kind: 'number' },
  TSBooleanKeyword: { kind: 'boolean' },
  TSBigIntKeyword: { kind: 'bigint' },
  TSUndefinedKeyword: UNDEFINED,
  TSNullKeyword: NULL,
};
/** Types that refer to each other would otherwise be written out without end. */
const MAX_NAMED_TYPES = 60;

type Properties = Extract<Shape, { kind: 'object' }>['properties'];

const knownVariables = new WeakMap<Source, Map<Node, Variable | null>>();

export function variableOf(source: Source, name: Node): Variable | null | undefined {
  if (!knownVariables.has(source)) {
    const references = source.scopes.scopes.flatMap((scope) => scope.references);
    knownVariables.set(source, new Map(references.map(({ identifier, resolved }) => [identifier, resolved])));
  }
  return knownVariables.get(source)!.get(name);
}

export function orUndefined(shape: Shape | undefined, isOptional: boolean | undefined): Shape | undefined {
  return isOptional ? unionOf([shape, UNDEFINED]) : shape;
}

function merged(parts: (Shape | undefined)[]): Properties {
  return Object.assign({}, ...parts.map((part) => (part?.kind === 'object' ? part.properties : {})));
}

/** A string has a `length` too, and anything fits `{}`. */
function objectWith(properties: Properties): Shape | undefined {
  return Object.keys(properties).some((key) => !(key in String.prototype)) ? { kind: 'object', properties } : undefined;
}

/** Reads one annotation. `any`, `unknown`, `void`, type parameters and what other files declare are unknown to it. */
class TypeReader {
  private readonly open = new Set<Variable>();
  private named = 0;

  constructor(private readonly source: Source) {}

  read(node: Node | undefined): Shape | undefined {
    switch (node?.type) {
      case undefined:
        return undefined;
      case 'TSTypeAnnotation':
        return this.read(node.typeAnnotation);
      case 'TSTypeOperator':
        return node.operator === 'readonly' ? this.read(node.typeAnnotation) : undefined;
      case 'TSLiteralType': {
        const value = literalOf(node.literal);
        return value === undefined ? undefined : { kind: 'constant', value };
      }
      case 'TSUnionType':
        return unionOf(node.types.map((type) => this.read(type)));
      case 'TSIntersectionType': {
        const parts = node.types.map((type) => this.read(type));
        return parts.every((part) => part?.kind === 'object') ? objectWith(merged(parts)) : undefined;
      }
      case 'TSArrayType':
        return { kind: 'array', of: this.read(node.elementType) };
      case 'TSTupleType':
        return node.elementTypes.some(({ type }) => /^TS(Rest|Optional|Named)/.test(type))
          ? { kind: 'array' }
          : { kind: 'tuple', elements: node.elementTypes.map((type) => ({ of: this.read(type) })) };
      case 'TSFunctionType':
        return { kind: 'function', of: this.read(node.returnType) };
      case 'TSTypeLiteral':
        return this.members(node.members, []);
      case 'TSTypeReference':
        return this.reference(node.typeName, node.typeArguments?.params ?? []);
      default:
        return KEYWORDS[node!.type];
    }
  }

  private members(members: TSESTree.TypeElement[], bases: (Shape | undefined)[]): Shape | undefined {
    if (members.some(({ type }) => /^TS(Call|Construct)Signature/.test(type))) return undefined;
    if (bases.some((base) => base?.kind !== 'object')) return undefined;
    const own: Properties = {};
    for (const member of members) {
      if ((member.type !== 'TSPropertySignature' && member.type !== 'TSMethodSignature') || member.computed) continue;
      const key = lastName(member.key)!;
      const method: Shape | undefined =
        member.type === 'TSMethodSignature' && member.kind === 'method'
          ? { kind: 'function', of: Object.hasOwn(own, key) ? undefined : this.read(member.returnType) }
          : undefined;
      own[key] = orUndefined(
        member.type === 'TSPropertySignature' ? this.read(member.typeAnnotation) : method,
        member.optional,
      );
    }
    const properties = { ...merged(bases), ...own };
    // Under a key that it does not name, a record may hold nothing.
    return members.some(({ type }) => type === 'TSIndexSignature')
      ? { kind: 'object', properties }
      : objectWith(properties);
  }

  private reference(name: Node, typeArguments: Node[]): Shape | undefined {
    if (name.type !== 'Identifier') return undefined;
    const variable = variableOf(this.source, name);
    if (!variable?.defs.length) return this.builtIn(name.name, typeArguments);
    if (variable.defs.length > 1 || this.open.has(variable) || (this.named += 1) > MAX_NAMED_TYPES) return undefined;
    this.open.add(variable);
    const shape = this.declaration(variable.defs[0]!.node);
    this.open.delete(variable);
    return shape;
  }

  private declaration(node: Node): Shape | undefined {
    if (node.type === 'TSTypeAliasDeclaration') return this.read(node.typeAnnotation);
    if (node.type !== 'TSInterfaceDeclaration') return undefined;
    const bases = node.extends.map((base) => this.reference(base.expression, base.typeArguments?.params ?? []));
    return this.members(node.body.body, bases);
  }

  private builtIn(name: string, typeArguments: Node[]): Shape | undefined {
    const [first, second] = typeArguments.map((type) => this.read(type));
    switch (name.replace(/^Readonly(?=.)/, '')) {
      case 'Array':
        return { kind: 'array', of: first };
      case 'Set':
        return { kind: 'set', of: first };
      case 'Map':
        return { kind: 'map', key: first, of: second };
      case 'Promise':
        return { kind: 'promise', of: first };
      case 'Date':
        return { kind: 'date' };
      case 'RegExp':
        return { kind: 'regexp' };
      case 'Record':
        return { kind: 'object', properties: {} };
      case 'Readonly':
        return first;
      case 'Partial': {
        const optional = Object.entries(merged([first])).map(([key, shape]) => [key, orUndefined(shape, true)]);
        return first?.kind === 'object' ? { kind: 'object', properties: Object.fromEntries(optional) } : undefined;
      }
      default:
        return undefined;
    }
  }
}

export function readType(source: Source, annotation: Node | undefined): Shape | undefined {
  return new TypeReader(source).read(annotation);
}
