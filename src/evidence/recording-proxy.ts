import type { GeneratedInputs } from './generated-inputs.js';
import { NO_HINT } from './protocol.js';
import type { Random } from './random.js';
import { propertyOf } from '../result/shapes.js';
import type { Place } from './value-maker.js';

type Key = string | symbol;

const MAX_LENGTH = 1100;

// An object with a `then` would be taken for a promise, and one with an `apply` for a function.
const ONLY_IF_LISTED = new Set(['then', 'toJSON', 'apply', 'call', 'bind']);

/** A comparison makes tens of thousands, so the traps are shared and each part is made when it is first used. */
class StandIn implements ProxyHandler<object> {
  readonly proxy: object;
  private chosen: Set<string> | undefined;
  private removed: Set<Key> | undefined;

  constructor(
    private readonly inputs: GeneratedInputs,
    private readonly place: Place,
    private readonly random: Random,
    target: object,
  ) {
    this.proxy = new Proxy(target, this);
  }

  private get path(): string {
    return this.place.path;
  }

  private get isFrozen(): boolean {
    return this.inputs.runContext.comparison.hasFrozenProps && this.path === 'arguments[0]';
  }

  /** The keys that it owns up to. */
  private get listed(): Set<string> {
    const { inputs, random } = this;
    const { name, shape } = this.place;
    return (this.chosen ??= new Set([
      ...(inputs.runContext.hints.get(name) ?? NO_HINT).properties.filter(() => random.chance(0.8)),
      ...Object.keys(shape?.kind === 'object' ? shape.properties : {}).filter(() => random.chance(0.8)),
      ...['a', 'b'].filter(() => random.chance(0.6)),
    ]));
  }

  private pathOf(key: Key): string {
    return `${this.path}.${String(key)}`;
  }

  private derived(key: string): unknown {
    const { inputs } = this;
    const { hints, comparison } = inputs.runContext;
    const name = `.${key}`;
    const isNamed = hints.has(name) || comparison.hints.keys.includes(key);
    const place = {
      path: this.path + name,
      name: isNamed ? name : `${this.place.name}[]`,
      shape: propertyOf(this.place.shape, key),
    };
    const value = this.isFrozen ? inputs.value(place) : inputs.current(place);
    // `Array.from` and `apply` would make a list of that length, in one step.
    return key === 'length' && /^(number|string)$/.test(typeof value) && Number(value) > MAX_LENGTH
      ? MAX_LENGTH
      : value;
  }

  private read<Value>(key: string, value: Value): Value {
    if (!this.isFrozen) this.inputs.trace.read(this.path, this.pathOf(key), value);
    return value;
  }

  private toPrimitive(hint: string): unknown {
    const { inputs, path } = this;
    const random = inputs.randomAt(`${path}.valueOf()`);
    // Where `+` becomes a template or the reverse, the judge asks that the value be a primitive.
    const hasValueOf = hint !== 'string' && random.chance(0.5) && inputs.runContext.comparison.thorough;
    if (!hasValueOf) return `[${path}]`;
    inputs.values.set(`${path}.valueOf()`, random.below(4));
    return inputs.values.get(`${path}.valueOf()`);
  }

  private isListed(target: object, key: Key): key is string {
    return typeof key === 'string' && this.listed.has(key) && !Object.hasOwn(target, key);
  }

  private write(key: Key, ...value: unknown[]): true {
    this.inputs.trace.write(this.pathOf(key), value);
    return true;
  }

  get(target: object, key: Key): unknown {
    const { inputs, path } = this;
    if (key === Symbol.toPrimitive) return (hint: string) => this.toPrimitive(hint);
    if (typeof key === 'symbol' && /dispose$/i.test(key.description ?? ''))
      return () => inputs.call({ path: `${path}.dispose`, name: '.dispose' }, this.proxy, [], false);
    if (key === Symbol.hasInstance)
      return (value: unknown) =>
        Object(value) === value && inputs.randomAt(`${inputs.trace.nameOf(value)} instanceof ${path}`).chance(0.5);
    if (key === 'toString' && !Object.hasOwn(target, key))
      return inputs.trace.named(
        this.pathOf(key),
        (...args: unknown[]) => `[${path}${args.map((arg) => ` ${inputs.trace.describe(arg)}`).join('')}]`,
      );
    if (typeof key === 'string' && Object.hasOwn(target, key))
      return this.read(key, Reflect.get(target, key, this.proxy));
    const isBuiltIn = key !== 'constructor' && key in target;
    if (
      typeof key === 'symbol' ||
      isBuiltIn ||
      this.removed?.has(key) ||
      (ONLY_IF_LISTED.has(key) && !this.listed.has(key))
    )
      return Reflect.get(target, key, this.proxy);
    return key === 'prototype' ? inputs.objectAt(this.pathOf(key)) : this.read(key, this.derived(key));
  }

  set(target: object, key: Key, value: unknown, receiver: object): boolean {
    const isOwn = receiver === this.proxy;
    if (isOwn) this.write(key, value);
    return Reflect.defineProperty(isOwn ? target : receiver, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }

  defineProperty(target: object, key: Key, descriptor: PropertyDescriptor): boolean {
    return this.write(key, descriptor) && Reflect.defineProperty(target, key, descriptor);
  }

  deleteProperty(target: object, key: Key): boolean {
    this.listed.delete(String(key));
    (this.removed ??= new Set()).add(key);
    return this.write(key) && Reflect.deleteProperty(target, key);
  }

  has(target: object, key: Key): boolean {
    if (key in target || this.isListed(target, key)) return true;
    return !this.removed?.has(key) && this.inputs.randomAt(`${this.pathOf(key)} exists`).chance(0.5);
  }

  ownKeys(target: object): Key[] {
    return this.read('*', [...new Set([...this.listed, ...Reflect.ownKeys(target)])]);
  }

  getOwnPropertyDescriptor(target: object, key: Key): PropertyDescriptor | undefined {
    return this.isListed(target, key)
      ? { value: this.derived(key), writable: true, enumerable: true, configurable: true }
      : Reflect.getOwnPropertyDescriptor(target, key);
  }

  setPrototypeOf(_: object, value: object | null): boolean {
    return this.write('__proto__', value);
  }

  preventExtensions(target: object): boolean {
    for (const key of this.listed) if (this.isListed(target, key)) Reflect.set(target, key, this.derived(key));
    return this.write('extensible', false) && Reflect.preventExtensions(target);
  }

  apply(_: object, receiver: unknown, args: unknown[]): unknown {
    return this.inputs.call(this.place, receiver, args, false);
  }

  construct(_: object, args: unknown[], newTarget: { prototype: object }): object {
    const made = this.inputs.call(this.place, undefined, args, true) as object;
    return newTarget === this.proxy ? made : Object.create(newTarget.prototype);
  }
}

/** An object or function that has whatever property the code asks it for. It keeps `random` for itself. */
export function recordingProxy(inputs: GeneratedInputs, place: Place, random: Random, callable: boolean): object {
  const { blank } = inputs.runContext.realm;
  const target = callable ? blank.function() : blank.object();
  return inputs.trace.named(place.path, new StandIn(inputs, place, random, target).proxy);
}
