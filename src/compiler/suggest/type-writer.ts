import type TS from 'typescript';
import { areEquivalent, hasObjectFlag, isAny, isNullish, isPromise, typeArgumentsOf } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { TypeNames } from './type-names.js';

const { TypeFlags, ObjectFlags, SymbolFlags } = ts;
const KEYWORDS =
  TypeFlags.String |
  TypeFlags.Number |
  TypeFlags.Boolean |
  TypeFlags.BigInt |
  TypeFlags.ESSymbol |
  TypeFlags.Void |
  TypeFlags.Undefined |
  TypeFlags.Null |
  TypeFlags.Unknown |
  TypeFlags.BooleanLiteral |
  TypeFlags.NumberLiteral |
  TypeFlags.BigIntLiteral |
  TypeFlags.NonPrimitive;
/** After the named types of a union. */
const USUAL_ORDER = ['string', 'number', 'boolean', 'null', 'undefined'];
const MAX_DEPTH = 7;
/** A longer type is a page of structure, which deserves a name that only a person can give. */
const MAX_TYPE_LENGTH = 140;
/** For a longer type, a package's alias is looked for. */
const MAX_UNNAMED_LENGTH = 50;

/** Thrown for a type that a person would not write. */
class Unwritable extends Error {}

function needed<Value>(value: Value | undefined | false): Value {
  if (!value) throw new Unwritable();
  return value;
}

export function propertyKey(name: string, quote: string): string {
  return /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) ? name : quoted(name, quote);
}

function quoted(text: string, quote: string): string {
  const json = JSON.stringify(text);
  return quote === '"' || /['"]/.test(text) ? json : `'${json.slice(1, -1)}'`;
}

/** Writes types as a person would at one place: by the names that the project has, and never with `any` or `import("…")`. */
export class TypeWriter {
  readonly names: TypeNames;
  readonly quote: string;

  constructor(
    private readonly program: TypedProgram,
    at: TS.Node,
  ) {
    this.names = new TypeNames(program, at);
    const text = program.textOf(at.getSourceFile());
    this.quote = /\b(?:from|import) (['"])/.exec(text)?.[1] ?? /['"]/.exec(text)?.[0] ?? "'";
  }

  /** Several types are written as their union. Nothing, if the result would not be worth reading. */
  write(...types: TS.Type[]): string | undefined {
    if (types.length !== 1) return this.attempt(() => this.union(types, 0));
    const known = this.names.imports.length;
    const text = this.attempt(() => this.type(types[0]!, 0));
    if (text && text.length <= MAX_UNNAMED_LENGTH) return text;
    const imports = this.names.imports.splice(known);
    const alias = this.names.nameOfPackageAlias(types[0]!);
    if (!alias) this.names.imports.push(...imports);
    return alias ?? text;
  }

  writeReturnType(signature: TS.Signature): string | undefined {
    return this.attempt(() => this.returnType(signature, 0));
  }

  private attempt(write: () => string): string | undefined {
    const known = this.names.imports.length;
    try {
      const text = write();
      return needed(text.length <= MAX_TYPE_LENGTH && text);
    } catch (error) {
      if (!(error instanceof Unwritable)) throw error;
      this.names.imports.length = known;
      return undefined;
    }
  }

  private type(type: TS.Type, depth: number): string {
    const { checker } = this.program;
    needed(depth <= MAX_DEPTH && !isAny(type));
    if (type.flags & TypeFlags.EnumLike) return needed(this.names.nameOf(type.symbol));
    if (type.flags & KEYWORDS || (type.flags & TypeFlags.Never && depth === 0)) return checker.typeToString(type);
    if (type.isStringLiteral()) return quoted(type.value, this.quote);
    if (type.flags & TypeFlags.TypeParameter)
      return (type as { isThisType?: boolean }).isThisType
        ? 'this'
        : needed(this.names.inScope(type.symbol.name) === type.symbol && type.symbol.name);
    const named = type.aliasSymbol && this.reference(type.aliasSymbol, type, depth);
    if (named) return named;
    if (type.isUnion()) return this.names.nameOfEquivalent(type) ?? this.union([type], depth);
    if (type.isIntersection())
      return this.names.nameOfEquivalent(type) ?? type.types.map((part) => this.operand(part, depth)).join(' & ');
    if (type.flags & TypeFlags.IndexedAccess) {
      const { objectType, indexType } = type as TS.IndexedAccessType;
      return `${this.operand(objectType, depth)}[${this.type(indexType, depth + 1)}]`;
    }
    needed(type.flags & TypeFlags.Object);
    if (checker.isArrayType(type)) {
      const element = `${this.operand(typeArgumentsOf(this.program, type)[0]!, depth)}[]`;
      return type.symbol.name === 'Array' ? element : `readonly ${element}`;
    }
    if (checker.isTupleType(type)) return this.tuple(type as TS.TupleTypeReference, depth);
    if (type.symbol?.name === 'Element' && /\bJSX\b/.test(checker.getFullyQualifiedName(type.symbol)))
      return this.jsxElement();
    // Code for a browser sees Node's timers only because some tool installed their types.
    if (
      type.symbol?.name === 'Timeout' &&
      !this.program.isOwn(type.symbol.declarations![0]!) &&
      this.names.inScope('HTMLElement')
    )
      return 'ReturnType<typeof setTimeout>';
    // A name such as `Prisma__UserClient` is a library's own business. People write the promise that it is.
    if (type.symbol?.name.includes('__') && hasObjectFlag(type, ObjectFlags.Reference) && isPromise(type))
      return `Promise<${this.type(needed(checker.getAwaitedType(type)), depth + 1)}>`;
    if (hasObjectFlag(type, ObjectFlags.ClassOrInterface | ObjectFlags.Reference))
      return needed(this.reference(type.symbol, type, depth));
    return this.names.nameOfEquivalent(type) ?? this.structure(type, depth);
  }

  private operand(type: TS.Type, depth: number): string {
    const text = this.type(type, depth + 1);
    const isLoose = type.isUnionOrIntersection() || type.getCallSignatures().length > 0 || text.startsWith('readonly ');
    return isLoose && !/^[\w$.]+(<.*>)?$/.test(text) ? `(${text})` : text;
  }

  /** Arguments that equal their defaults are left out, and so are later ones that are made of `any`. */
  private reference(symbol: TS.Symbol, type: TS.Type, depth: number): string | undefined {
    const { checker } = this.program;
    const name = this.names.nameOf(symbol);
    if (!name) return undefined;
    const given = [...typeArgumentsOf(this.program, type)];
    const parameters =
      symbol.declarations?.map((node) => (node as TS.InterfaceDeclaration).typeParameters).find(Boolean) ?? [];
    const isDefault = (index: number): boolean => {
      const written = parameters[index]?.default;
      if (!written) return false;
      const earlier = parameters.findIndex((parameter) => parameter.name.text === written.getText());
      const fallback = earlier >= 0 ? given[earlier]! : checker.getTypeFromTypeNode(written);
      const isDetail = index > 0 && typeArgumentsOf(this.program, given[index]!).some(isAny);
      return (
        isDetail || (isAny(fallback) === isAny(given[index]!) && areEquivalent(this.program, fallback, given[index]!))
      );
    };
    while (given.length > 0 && isDefault(given.length - 1)) given.pop();
    return given.length === 0 ? name : `${name}<${given.map((argument) => this.type(argument, depth + 1)).join(', ')}>`;
  }

  private union(types: TS.Type[], depth: number): string {
    // TypeScript flattens `Status | null`, and keeps the form that it was written in as `origin`.
    const flatten = (type: TS.Type): TS.Type[] => {
      const written = (type as { origin?: TS.Type }).origin ?? type;
      const isNamed = type.aliasSymbol ?? type.flags & (TypeFlags.EnumLike | TypeFlags.Boolean);
      return written.isUnion() && !(isNamed && (types.length > 1 || type !== types[0]))
        ? written.types.flatMap(flatten)
        : [type];
    };
    const members = types.flatMap(flatten).sort((a, b) => Number(isNullish(a)) - Number(isNullish(b)));
    let texts = [
      ...new Set(
        members.map((member) =>
          member.getCallSignatures().length > 0 ? this.operand(member, depth) : this.type(member, depth + 1),
        ),
      ),
    ];
    if (texts.includes('true') && texts.includes('false'))
      texts = texts.map((text) => text.replace(/^(true|false)$/, 'boolean'));
    const wider = (text: string): string | undefined =>
      /^['"]/.test(text)
        ? 'string'
        : /^-?\d/.test(text)
          ? 'number'
          : /^(true|false)$/.test(text)
            ? 'boolean'
            : undefined;
    const kept = [...new Set(texts)].filter((text) => !texts.includes(wider(text) ?? ''));
    return kept.sort((a, b) => USUAL_ORDER.indexOf(a) - USUAL_ORDER.indexOf(b)).join(' | ');
  }

  private tuple(type: TS.TupleTypeReference, depth: number): string {
    needed(type.target.elementFlags.every((flag) => flag === ts.ElementFlags.Required));
    const elements = typeArgumentsOf(this.program, type).map((element) => this.type(element, depth + 1));
    return `${type.target.readonly ? 'readonly ' : ''}[${elements.join(', ')}]`;
  }

  /** The compiler's own name for it comes from `react/jsx-runtime`, which nobody imports. */
  private jsxElement(): string {
    const { names } = this;
    if (names.inScope('JSX')) return 'JSX.Element';
    const source = this.program.config.options.jsxImportSource ?? 'react';
    const importsReact = names.inScope('React') && /^import (type )?(\* as )?React\b/m.test(names.text);
    return importsReact ? 'React.JSX.Element' : `${needed(names.importAs('JSX', source))}.Element`;
  }

  private signature(signature: TS.Signature, depth: number): string {
    needed(!signature.typeParameters && !signature.thisParameter);
    const parameters = signature.parameters.map((symbol) => {
      const declaration = symbol.valueDeclaration;
      needed(declaration && ts.isParameter(declaration) && ts.isIdentifier(declaration.name));
      const { dotDotDotToken, questionToken, initializer } = declaration as TS.ParameterDeclaration;
      return `${dotDotDotToken ? '...' : ''}${this.member(symbol, symbol.name, Boolean(questionToken ?? initializer), depth)}`;
    });
    return `(${parameters.join(', ')}) => ${this.returnType(signature, depth + 1)}`;
  }

  private returnType(signature: TS.Signature, depth: number): string {
    const predicate = this.program.checker.getTypePredicateOfSignature(signature);
    if (!predicate) return this.type(signature.getReturnType(), depth);
    needed(predicate.kind === ts.TypePredicateKind.Identifier);
    return `${predicate.parameterName} is ${this.type(predicate.type!, depth)}`;
  }

  private member(symbol: TS.Symbol, key: string, isOptional: boolean, depth: number): string {
    const text = this.type(this.program.checker.getTypeOfSymbol(symbol), depth + 1);
    return isOptional
      ? `${key}?: ${text.replace(/^\((.*=>.*)\) \| undefined$/, '$1').replace(/ \| undefined$/, '')}`
      : `${key}: ${text}`;
  }

  private structure(type: TS.Type, depth: number): string {
    const { checker } = this.program;
    const [signature, overload] = type.getCallSignatures();
    const properties = type.getProperties();
    const [index, otherIndex] = checker.getIndexInfosOfType(type);
    needed(!overload && !otherIndex && type.getConstructSignatures().length === 0);
    if (signature) return needed(properties.length === 0) && this.signature(signature, depth);
    if (index)
      return (
        needed(properties.length === 0) &&
        `Record<${this.type(index.keyType, depth + 1)}, ${this.type(index.type, depth + 1)}>`
      );

    const members = properties.map((property) => {
      needed(!property.name.startsWith('__@'));
      return this.member(
        property,
        propertyKey(property.name, this.quote),
        Boolean(property.flags & SymbolFlags.Optional),
        depth,
      );
    });
    // TypeScript evens out a union of object literals with members such as `a?: undefined`, which nobody would write.
    return (
      needed(members.length > 0 && members.every((member) => !member.endsWith('?: undefined'))) &&
      `{ ${members.join('; ')} }`
    );
  }
}
