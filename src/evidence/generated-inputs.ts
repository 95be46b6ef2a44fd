import { around, LOOSELY_EQUAL, type Primitive, type Primitives } from './primitives.js';
import { NO_HINT, type Hint, type Hints, type ValueKind } from './protocol.js';
import { hashText, Random } from './random.js';
import type { Realm } from './realm.js';
import { recordingProxy } from './recording-proxy.js';
import type { Trace } from './trace.js';

/** Decides every value of one run. Both versions get the same input. */
export interface Input {
  seed: number;
  /** Another roll, or a fixed value, for some access paths. */
  overrides: Map<string, { roll: number } | { value: Primitive | [Primitive] }>;
}

export interface RunContext {
  realm: Realm;
  hints: Map<string, Hint>;
  primitives: Primitives;
}

const ANY_KIND: ValueKind[] = [
  'string',
  'string',
  'number',
  'number',
  'literal',
  'boolean',
  'nullish',
  'object',
  'object',
  'object',
  'array',
  'function',
];
const OFF_HINT_RATES = [0, 0, 0.03, 0.1, 0.4];
const DEEPEST = 4;
const INDEXES = ['[0]', '[1]', '[2]'];

export function runContextFor(realm: Realm, hints: Hints, primitives: Primitives): RunContext {
  return { realm, hints: new Map(Object.entries(hints.byName)), primitives };
}

/**
 * Everything outside the function for one run: arguments, `this` and free variables. A value is made when it is first
 * asked for, from the seed and its access path alone, so both versions meet the same values in any order.
 * Calls and writes go to the trace.
 */
export class GeneratedInputs {
  /** Every value made so far, by access path. */
  readonly values = new Map<string, unknown>();
  private readonly offHintRate: number;
  private readonly looseEqualValues: Primitive[] | undefined;
  /** Outside calls change outside data, which shows a read that moved across a call. */
  private readonly mutatesOnCall: boolean;
  /** Outside functions call the callbacks that they are given at once, as `each` would. */
  private readonly callsCallbacks: boolean;
  private readonly turns = new Map<string, number>();
  private calls = 0;
  private callingBack = false;

  constructor(
    readonly runContext: RunContext,
    private readonly input: Input,
    readonly trace: Trace,
  ) {
    const random = new Random(input.seed);
    this.offHintRate = random.pick(OFF_HINT_RATES);
    this.looseEqualValues = random.chance(0.2) ? random.pick(LOOSELY_EQUAL) : undefined;
    this.mutatesOnCall = random.chance(0.2);
    this.callsCallbacks = random.chance(0.4);
  }

  randomAt(path: string, override = this.input.overrides.get(path)): Random {
    return new Random(hashText(path, override && 'roll' in override ? override.roll : this.input.seed));
  }

  /** A number that is new each time that this name asks. */
  next(name: string): number {
    return this.randomAt(this.turnOf(name)).integer();
  }

  private turnOf(name: string): string {
    const turn = (this.turns.get(name) ?? 0) + 1;
    this.turns.set(name, turn);
    return turn === 1 ? `${name}()` : `${name}()#${turn}`;
  }

  value(path: string, name: string, depth = 0): unknown {
    const known = this.values.get(path);
    if (known !== undefined || this.values.has(path)) return known;
    const override = this.input.overrides.get(path);
    const random = this.randomAt(path, override);
    const { kinds } = this.runContext.hints.get(name) ?? NO_HINT;
    const isOffHint = kinds.length === 0 || random.chance(override ? 0.3 : this.offHintRate);
    const value =
      override && 'value' in override
        ? this.given(path, override.value)
        : this.make(random.pick(isOffHint ? ANY_KIND : kinds), path, name, random, depth);
    this.values.set(path, value);
    return value;
  }

  private given(path: string, value: Primitive | [Primitive]): unknown {
    if (!Array.isArray(value)) return value;
    this.values.set(`${path}[0]`, value[0]);
    return this.array(path, value);
  }

  private make(kind: ValueKind, path: string, name: string, random: Random, depth: number): unknown {
    const {
      primitives,
      realm: { global },
    } = this.runContext;
    const elements = (): unknown[] =>
      INDEXES.slice(0, depth < DEEPEST ? random.below(4) : 0).map((index) =>
        this.value(path + index, `${name}[]`, depth + 1),
      );
    if (this.looseEqualValues && ['string', 'number', 'boolean', 'nullish'].includes(kind) && random.chance(0.8))
      return random.pick(this.looseEqualValues);
    switch (kind) {
      case 'string':
        return random.pick(primitives.strings);
      case 'number':
        return random.chance(0.5) ? random.below(4) : random.pick(primitives.numbers);
      case 'boolean':
        return random.chance(0.8);
      case 'nullish':
        return random.pick([null, undefined]);
      case 'literal': {
        const { literals } = this.runContext.hints.get(name) ?? NO_HINT;
        if (literals.length === 0) return random.pick(primitives.all);
        return random.chance(0.7) ? random.pick(literals) : random.pick(around(random.pick(literals)));
      }
      case 'bigint':
        return BigInt(random.below(3));
      case 'symbol':
        return Symbol(path);
      case 'array':
        return this.array(path, elements());
      case 'object':
        return recordingProxy(this, path, name, random, false);
      case 'function':
        return recordingProxy(this, path, name, random, true);
      case 'promise':
        return this.trace.named(
          path,
          random.chance(0.25)
            ? global.Promise.reject(new global.Error(path))
            : global.Promise.resolve(this.value(`await ${path}`, name, depth + 1)),
        );
      case 'date':
        return this.trace.watched(path, new global.Date(random.integer() * 100));
      case 'regexp':
        return this.trace.watched(path, new global.RegExp(random.pick(['a', '^\\d+$', 'b*'])));
      case 'error':
        return this.trace.watched(path, new global.Error(path));
      case 'map':
        return this.trace.watched(path, new global.Map(elements().map((element, index) => [`k${index}`, element])));
      case 'set':
        return this.trace.watched(path, new global.Set(elements()));
      case 'bytes':
        return this.trace.watched(path, new global.Uint8Array([random.below(256), 0, random.below(256)]));
    }
  }

  private array(path: string, elements: unknown[]): unknown[] {
    const { trace } = this;
    const watched = new Proxy(this.runContext.realm.blank.array(...elements), {
      set: (target, key, value) => (trace.write(`${path}[${String(key)}]`, [value]), Reflect.set(target, key, value)),
      deleteProperty: (target, key) => (
        trace.write(`${path}[${String(key)}]`, []),
        Reflect.deleteProperty(target, key)
      ),
    });
    return trace.named(path, watched);
  }

  /** Reads outside data. What the function wrote stays; anything else may have changed with the last outside call. */
  read(path: string, name: string): unknown {
    const value = this.value(path, name);
    return this.mutatesOnCall && this.calls > 0 && typeof value !== 'function'
      ? this.value(`${path} (after call ${this.calls})`, name)
      : value;
  }

  private callBack(callback: (...args: unknown[]) => unknown, turn: string): void {
    // A callback that hands itself out again would never end.
    if (this.callingBack) return;
    this.callingBack = true;
    try {
      const args = [0, 1, 2].map((index) => this.value(`callback of ${turn}[${index}]`, `callback#${index}`));
      this.trace.record('has its callback return', callback.apply(this.objectAt('callback this'), args));
    } finally {
      this.callingBack = false;
    }
  }

  call(path: string, name: string, receiver: unknown, args: unknown[], isNew: boolean): unknown {
    this.trace.call(isNew ? `new ${path}` : path, receiver, args);
    this.calls += 1;
    const turn = this.turnOf(isNew ? `new ${path}` : path);
    if (this.callsCallbacks)
      for (const arg of args)
        if (this.trace.escaped.includes(arg as never)) this.callBack(arg as (...args: unknown[]) => unknown, turn);
    const failure = `${turn} throws`;
    const random = this.randomAt(failure);
    const throws = random.chance(this.input.overrides.has(failure) ? 0.5 : this.offHintRate / 2);
    this.values.set(failure, throws);
    if (throws) throw this.trace.named(`error from ${turn}`, new this.runContext.realm.global.Error(turn));
    const result = `${name}()`;
    return isNew ? recordingProxy(this, turn, result, random, false) : this.value(turn, result);
  }

  objectAt(path: string): unknown {
    if (!this.values.has(path)) this.values.set(path, recordingProxy(this, path, path, this.randomAt(path), false));
    return this.values.get(path);
  }

  /** What a `with` statement looks the function's free variables up in. */
  scope(): object {
    const written = new Map<string | symbol, unknown>();
    const scope: object = new Proxy(
      {},
      {
        has: () => true,
        get: (_, key) => (typeof key === 'symbol' || written.has(key) ? written.get(key) : this.read(key, key)),
        set: (_, key, value) => {
          this.trace.write(String(key), [value]);
          written.set(key, value);
          return true;
        },
      },
    );
    this.trace.noReceiver = scope;
    return scope;
  }
}
