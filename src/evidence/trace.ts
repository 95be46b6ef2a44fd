import { types } from 'node:util';
import { crc32 } from 'node:zlib';
import { Reads } from './reads.js';
import type { Realm } from './realm.js';

type Callable = (...args: unknown[]) => unknown;

const DEEPEST = 8;
const MAX_ENTRIES = 300;
const MAX_ELEMENTS = 32;

/** Stands for the rest of a large value, which a loop would otherwise write out in each of its turns. */
function restOf(bytes: NodeJS.ArrayBufferView): string {
  return `… (${bytes.byteLength} bytes, checksum ${crc32(bytes).toString(16)})`;
}

export function showPrimitive(value: unknown): string {
  if (typeof value === 'string')
    return value.length > MAX_ENTRIES
      ? JSON.stringify(value.slice(0, MAX_ENTRIES)) + restOf(Buffer.from(value, 'utf16le'))
      : JSON.stringify(value);
  return Object.is(value, -0) ? '-0' : typeof value === 'bigint' ? `${value}n` : String(value);
}

function showElements(array: NodeJS.TypedArray): string {
  return `${array.length}: ${array.slice(0, MAX_ELEMENTS).join()}${array.length > MAX_ELEMENTS ? restOf(array) : ''}`;
}

/** All that one run did which the outside could see, in order and as text. */
export class Trace {
  readonly events: string[] = [];
  /** Functions that the code made and let out. They are called later, to see what they do. */
  readonly escaped: Callable[] = [];
  /** Callbacks that went to a caller which is known to ignore what they return. */
  readonly resultIgnored = new Set<unknown>();
  /** `with` passes its object as the receiver of a plain call. */
  noReceiver: object | undefined;
  private readonly names = new Map<unknown, string>();
  /** The objects that the code made and let out, in the order in which they were first seen. */
  private readonly made = new Map<object, number>();
  private readonly watching: [string, object][] = [];
  private readonly reads = new Reads();

  constructor(private readonly realm: Realm) {}

  named<Value>(name: string, value: Value): Value {
    this.names.set(value, name);
    return value;
  }

  /** An outside object whose changes no proxy can catch, so its content is recorded at the end. */
  watched<Value extends object>(name: string, value: Value): Value {
    this.watching.push([name, value]);
    return this.named(name, value);
  }

  nameOf(value: unknown): string {
    return this.names.get(value) ?? 'object';
  }

  isEngineError(value: unknown): value is Error {
    return typeof value === 'object' && types.isNativeError(value) && !this.realm.ownErrors.has(value);
  }

  log(event: string): void {
    this.reads.flush(this.events);
    this.events.push(event);
  }

  /** `owner` and `path` are access paths. Looking up a method is part of calling it. */
  read(owner: string, path: string, value: unknown): void {
    this.reads.passThrough(owner);
    if (typeof value !== 'function') this.reads.add(path, this.names.get(value));
  }

  lookInto(list: string): void {
    this.reads.lookInto(list);
  }

  /** After a crash, it does not matter how far each version had read. */
  endCall(hasCrashed: boolean): void {
    this.reads.end(hasCrashed ? [] : this.events);
  }

  record(verb: string, value: unknown): void {
    if (this.isEngineError(value)) this.reads.end([]);
    this.log(`${verb} ${this.describe(value)}`);
  }

  call(name: string, receiver: unknown, args: unknown[]): void {
    const hasReceiver = receiver !== undefined && receiver !== null && receiver !== this.noReceiver;
    const on = hasReceiver ? this.describe(receiver) : '';
    const usual = name.slice(0, Math.max(name.lastIndexOf('.'), 0));
    this.log(
      `calls ${name}(${args.map((arg) => this.describe(arg)).join(', ')})${on === usual ? '' : ` on ${on || 'nothing'}`}`,
    );
  }

  /** Without a value, it is a `delete`. */
  write(path: string, value: unknown[]): void {
    this.reads.passThrough(path.slice(0, Math.max(path.lastIndexOf('.'), 0)));
    if (value.length > 0) this.record(`sets ${path} =`, value[0]);
    else this.log(`deletes ${path}`);
  }

  /** Records what became of the objects that the outside still holds. */
  finish(): void {
    for (const [name, value] of [
      ...this.watching,
      ...[...this.made.keys()].map((object) => ['an object', object] as const),
    ]) {
      this.events.push(`leaves ${name} as ${this.content(value, [value])}`);
    }
  }

  describe(value: unknown, inside: object[] = []): string {
    if (Object(value) !== value) return showPrimitive(value);
    const object = value as object;
    const name = this.names.get(object);
    if (name !== undefined) return name;
    if (object === this.noReceiver) return 'undefined';
    // The engine words its errors after the source text, which is what changed.
    if (this.isEngineError(object)) return object.name;
    const seen = this.made.get(object);
    if (seen === undefined) this.made.set(object, this.made.size + 1);
    if (seen === undefined && typeof object === 'function') this.escaped.push(object as Callable);
    if (inside.includes(object) || inside.length >= DEEPEST) return `#${this.made.get(object)}`;
    return `${seen ? `#${seen}=` : ''}${this.content(object, [...inside, object])}`;
  }

  private list(values: unknown[], inside: object[]): string {
    return values
      .slice(0, MAX_ENTRIES)
      .map((value) => this.describe(value, inside))
      .join(', ');
  }

  private isPlain(object: object): boolean {
    const prototype = Reflect.getPrototypeOf(object);
    return prototype === this.realm.global.Object.prototype || prototype === Object.prototype;
  }

  private content(object: object, inside: object[]): string {
    const list = (values: unknown[]): string => this.list(values, inside);
    if (typeof object === 'function' || Array.isArray(object) || this.isPlain(object))
      return this.properties(object, inside);
    if (types.isDate(object)) return `Date(${object.getTime()})`;
    if (types.isRegExp(object)) return `${this.realm.spellingOf(object)}@${object.lastIndex}`;
    if (types.isMap(object) || types.isSet(object))
      return `${types.isMap(object) ? 'Map' : 'Set'}(${[...object.entries()].map(list).join('; ')})`;
    if (types.isBoxedPrimitive(object)) return `Object(${showPrimitive(object.valueOf())})`;
    if (types.isArrayBuffer(object)) return `ArrayBuffer(${showElements(new Uint8Array(object))})`;
    if (types.isDataView(object)) return `DataView(${list([object.buffer, object.byteOffset, object.byteLength])})`;
    if (types.isTypedArray(object)) return `${object.constructor.name}(${showElements(object)})`;
    return this.properties(object, inside);
  }

  private properties(object: object, inside: object[]): string {
    const isList = Array.isArray(object);
    const hidden =
      typeof object === 'function'
        ? ['length', 'name', 'prototype', 'arguments', 'caller']
        : isList
          ? ['length']
          : ['stack', 'callee'];
    const entries = Reflect.ownKeys(object)
      .slice(0, MAX_ENTRIES)
      .filter((key) => !hidden.includes(key as string))
      .map((key, index) => {
        const { value, get, set } = Reflect.getOwnPropertyDescriptor(object, key)!;
        const shown = get || set ? `get/set(${this.list([get, set], inside)})` : this.describe(value, inside);
        return isList && key === String(index) ? shown : `${String(key)}: ${shown}`;
      });
    if (isList)
      return `[${entries.join(', ')}]${entries.length === object.length ? '' : ` of length ${object.length}`}`;
    return `${this.kindOf(object, inside)}{${entries.join(', ')}}`;
  }

  private kindOf(object: object, inside: object[]): string {
    if (typeof object === 'function') {
      const methods = Reflect.ownKeys(object.prototype ?? {}).length > 1 ? this.describe(object.prototype, inside) : '';
      return `function ${String(object.name).replace(/^bound /, '')}/${object.length} ${methods}`;
    }
    if (this.isPlain(object)) return '';
    if (types.isNativeError(object) || types.isPromise(object) || types.isGeneratorObject(object))
      return `${String(Reflect.get(object, Symbol.toStringTag) ?? Reflect.get(object, 'name'))} `;
    return `(inheriting ${this.describe(Reflect.getPrototypeOf(object), inside)}) `;
  }
}
