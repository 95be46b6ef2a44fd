import type TS from 'typescript';
import { accessOn, assignedTo, callOf, callTaking, hasBody, isCast, unwrap, wrapped } from '../nodes.js';
import { PASSES_ELEMENTS } from '../outflows.js';
import { containsAny, isNullish, isPrimitive, isUnknown, widened } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { propertyKey, type TypeWriter } from './type-writer.js';

/** What code assumes of an untyped value, going by what it does with it. */
export class UsageShape {
  readonly properties = new Map<string, UsageShape>();
  /** The written types that it is compared with or passed as. */
  readonly types = new Set<string>();
  element: UsageShape | undefined;
  /** The value under a key that is not known in advance. */
  entry: UsageShape | undefined;
  isOptional = false;
  hasLength = false;
  /** It is used in a way that no small type describes. */
  isOpaque = false;

  property(name: string): UsageShape {
    if (!this.properties.has(name)) this.properties.set(name, new UsageShape());
    return this.properties.get(name)!;
  }

  get items(): UsageShape {
    return (this.element ??= new UsageShape());
  }

  /** The smallest type that says all of it. Nothing, if there is none. Only its `name` tells a list with a length from a text. */
  write(quote: string, allOptional = false, name = ''): string | undefined {
    const { properties, element, entry } = this;
    const types = [...this.types];
    const forms = [properties.size > 0, element, entry].filter(Boolean).length;
    if (this.isOpaque || (forms > 1 && element)) return undefined;
    if (forms === 0) {
      const known = types.filter((type) => type !== 'null');
      return known.length > 0
        ? [...known, ...types.filter((type) => type === 'null')].join(' | ')
        : this.hasLength
          ? /^$|s$|list$|^data$/i.test(name)
            ? 'unknown[]'
            : '{ length: number }'
          : (types[0] ?? 'unknown');
    }
    if (element) {
      const inner = element.write(quote, allOptional);
      return inner && (/^[^{]* \| /.test(inner) ? `(${inner})[]` : `${inner}[]`);
    }
    if (entry && properties.size === 0) {
      const inner = entry.write(quote, allOptional);
      return inner && `Record<string, ${inner}>`;
    }
    const members = this.members(quote, allOptional);
    return members && `{ ${members.join('; ')} }`;
  }

  members(quote: string, allOptional = false): string[] | undefined {
    const members = [...this.properties].map(([key, shape]) => {
      const inner = shape.write(quote, allOptional, key);
      return inner && `${propertyKey(key, quote)}${shape.isOptional || allOptional ? '?' : ''}: ${inner}`;
    });
    return members.includes(undefined)
      ? undefined
      : [...(members as string[]), ...(this.entry ? ['[key: string]: unknown'] : [])];
  }
}

const OF_ARRAYS = /^(join|sort|reverse|flat|push|pop|shift)$/;
const OF_STRINGS =
  /^(startsWith|endsWith|split|trim\w*|to(Lower|Upper)Case|match|replace(All)?|substring|localeCompare|pad\w+)$/;
const BUILT_IN_TYPES: Record<string, string> = {
  String: 'string',
  Number: 'number',
  Boolean: 'boolean',
  Array: 'unknown[]',
};

/** Follows the uses of an untyped value, and notes in a `MergedKeys` what each of them assumes. */
export class UsageReader {
  private readonly seen = new Set<TS.Node>();

  constructor(
    private readonly program: TypedProgram,
    private readonly writer: TypeWriter,
  ) {}

  readBinding(
    declaration: TS.VariableDeclaration | TS.ParameterDeclaration | TS.BindingElement,
    shape: UsageShape,
  ): void {
    const { name } = declaration;
    if (ts.isIdentifier(name)) return this.program.usesOf(declaration).forEach((use) => this.read(use, shape));
    for (const element of name.elements) {
      if (!ts.isBindingElement(element)) continue;
      const key = element.propertyName ?? element.name;
      if (element.dotDotDotToken || (ts.isObjectBindingPattern(name) && !ts.isIdentifier(key))) shape.isOpaque = true;
      else this.readBinding(element, ts.isArrayBindingPattern(name) ? shape.items : shape.property(key.getText()));
    }
  }

  read(value: TS.Expression, shape: UsageShape): void {
    const node = wrapped(value);
    if (this.seen.has(node)) return;
    this.seen.add(node);
    const { parent } = node;
    const access = accessOn(node);
    if (access) return this.readMember(access, shape);
    if (ts.isElementAccessExpression(parent) && parent.expression === node) {
      const key = parent.argumentExpression;
      if (ts.isStringLiteralLike(key)) return this.read(parent, shape.property(key.text));
      const isIndex = this.program.typeOf(key).flags & ts.TypeFlags.NumberLike;
      return this.read(parent, isIndex ? shape.items : (shape.entry ??= new UsageShape()));
    }
    if (ts.isVariableDeclaration(parent) && !parent.type) return this.readBinding(parent, shape);
    if (ts.isForOfStatement(parent) && ts.isVariableDeclarationList(parent.initializer))
      return this.readBinding(parent.initializer.declarations[0]!, shape.items);
    if (ts.isBinaryExpression(parent) && assignedTo(parent.left) !== node) return this.readOperand(parent, node, shape);
    if (ts.isTemplateSpan(parent)) return void (shape.types.size === 0 && shape.types.add('string'));
    if (isCast(parent)) return this.note(this.program.typeOf(parent), shape);
    if (callOf(node) || (ts.isNewExpression(parent) && parent.expression === node)) return void (shape.isOpaque = true);
    const call = callTaking(node);
    if (call?.expression.getText() === 'expect' && call.arguments![0] === node) return this.readMatcher(call, shape);
    if (/^Object\.(keys|values|entries)$/.test(call?.expression.getText() ?? ''))
      return void (shape.entry ??= new UsageShape());
    const expected = this.program.checker.getContextualType(node);
    if (expected) this.note(this.program.checker.getNonNullableType(expected), shape, true);
  }

  private readMember(access: TS.PropertyAccessExpression, shape: UsageShape): void {
    const name = access.name.text;
    const call = callOf(access);
    if (access.questionDotToken) shape.isOptional = true;
    if (name === 'length') shape.hasLength = true;
    else if (!call) this.read(access, shape.property(name));
    else if (OF_STRINGS.test(name)) shape.types.add('string');
    else if (OF_ARRAYS.test(name)) void shape.items;
    else if (/^(includes|indexOf)$/.test(name) && shape.types.has('string')) return;
    else if (PASSES_ELEMENTS.test(name)) {
      const [callback] = call.arguments;
      const parameter = callback && hasBody(callback) ? callback.parameters[0] : undefined;
      if (parameter?.type) shape.items.types.add(parameter.type.getText().replace(/\s+/g, ' ').replace(/; }/g, ' }'));
      else if (parameter) this.readBinding(parameter, shape.items);
      if (name === 'filter') this.read(call, shape);
      if (/^find(Last)?$/.test(name)) this.read(call, shape.items);
      void shape.items;
    } else shape.isOpaque = true;
  }

  private readOperand(binary: TS.BinaryExpression, node: TS.Expression, shape: UsageShape): void {
    const operator = binary.operatorToken.getText();
    const other = binary.left === node ? binary.right : binary.left;
    if (/^([-*/%]|[<>]=?)$/.test(operator)) shape.types.add('number');
    else if (/^([=!]==?|\+)$/.test(operator)) this.noteValue(other, shape);
    else if (/^(\|\||\?\?)$/.test(operator)) {
      if (binary.left === node) shape.isOptional = true;
      this.read(binary, shape);
      if (shape.types.size === 0) this.noteValue(other, shape);
    }
  }

  private readMatcher(expectation: TS.Expression, shape: UsageShape): void {
    let access = accessOn(expectation);
    const isNegated = access?.name.text === 'not';
    if (isNegated) access = accessOn(access!);
    const matcher = access?.name.text ?? '';
    const [expected] = (access && callOf(access)?.arguments) ?? [];
    if (matcher === (isNegated ? 'toBeDefined' : 'toBeUndefined')) shape.isOptional = true;
    else if (/^toBe(GreaterThan|LessThan|CloseTo)/.test(matcher)) shape.types.add('number');
    else if (matcher === 'toMatch') shape.types.add('string');
    else if (matcher === 'toBeNull' && !isNegated) shape.types.add('null');
    else if (matcher === 'toContainEqual') void shape.items;
    else if (/^to(Be|Equal|StrictEqual)$/.test(matcher) && expected) this.noteValue(expected, shape);
  }

  /** A value that the untyped one is compared with. An object says too much, since its keys need not be read. */
  private noteValue(given: TS.Expression, shape: UsageShape): void {
    const { program } = this;
    const value = unwrap(given);
    const matcher = ts.isCallExpression(value) ? value.expression.getText() : '';
    if (matcher === 'expect.any') {
      const type = BUILT_IN_TYPES[(value as TS.CallExpression).arguments[0]?.getText() ?? ''];
      return void (type && shape.types.add(type));
    }
    if (/^expect\.string/.test(matcher)) return void shape.types.add('string');
    if (matcher === 'expect.arrayContaining') return void shape.items;
    if (ts.isArrayLiteralExpression(value))
      return void (shape.items && value.elements.forEach((element) => this.noteValue(element, shape.items)));
    const type = program.typeOf(value);
    if (type.flags & ts.TypeFlags.Undefined) shape.isOptional = true;
    else if (isPrimitive(type) || !(ts.isObjectLiteralExpression(value) || matcher))
      this.note(isNullish(type) ? type : widened(program, program.checker.getNonNullableType(type)), shape, true);
  }

  private note(type: TS.Type, shape: UsageShape, onlySimple = false): void {
    if (containsAny(this.program, type) || isUnknown(type) || type.flags & ts.TypeFlags.TypeParameter) return;
    const known = this.writer.names.imports.length;
    const text = this.writer.write(type);
    if (text && !(onlySimple && /[{(]|^object$|\|.*\|/.test(text))) shape.types.add(text);
    else this.writer.names.imports.length = known;
  }
}
