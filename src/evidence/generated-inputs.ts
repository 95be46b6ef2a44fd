import { withoutNodePrefix } from '../syntax/specifiers.js';
import { elementFactory, NEEDLESS_FRAGMENT } from './elements.js';
import { PendingPromises } from './pending-promises.js';
import type { Primitive, Primitives } from './primitives.js';
import type { Comparison, Hint } from './protocol.js';
import { hashText, Random } from './random.js';
import type { Realm } from './realm.js';
import { recordingProxy } from './recording-proxy.js';
import { fits, type Shape } from '../result/shapes.js';
import { IGNORES_RESULTS } from './surroundings.js';
import type { Trace } from './trace.js';
import { ValueMaker, type Place } from './value-maker.js';

/** Decides every value of one run. Both versions get the same input. */
export interface Input {
  seed: number;
  /** Another roll, or a fixed value, for some access paths. */
  overrides: Map<string, { roll: number } | { value: Primitive | [Primitive] }>;
  /** Lists and texts are this long. */
  length?: number;
  /** An outside function answers every call alike, so that a loop of retries runs to its end. */
  isSteady?: boolean;
}

export interface RunContext {
  comparison: Comparison;
  realm: Realm;
  hints: Map<string, Hint>;
  primitives: Primitives;
  types: Map<string, Shape | undefined>;
}

const PROMISE: Shape = { kind: 'promise' };

/**
 * Everything outside the function for one run: arguments, `this` and free variables. A value is made when it is first
 * asked for, from the seed and its access path alone, so both versions meet the same values in any order.
 * Reads, calls and writes go to the trace.
 */
export class GeneratedInputs {
  /** Every value made so far, by access path. */
  readonly values = new Map<string, unknown>();
  /** The declared types of those that have one. */
  readonly shapes = new Map<string, Shape>();
  readonly pending: PendingPromises;
  private readonly maker: ValueMaker;
  /** Outside data changes with each outside call and each wait, which shows a read that moved across one. */
  private readonly isChanging: boolean;
  /** Outside functions call the callbacks that they are given at once, as `each` would. */
  private readonly callsCallbacks: boolean;
  private readonly turns = new Map<string, number>();
  private readonly lists: unknown[][] = [];
  private moments = 0;
  private callingBack = false;

  constructor(
    readonly runContext: RunContext,
    private readonly input: Input,
    readonly trace: Trace,
  ) {
    const random = new Random(input.seed);
    this.isChanging = random.chance(0.2) && !input.length && !input.isSteady;
    this.callsCallbacks = random.chance(0.4);
    this.maker = new ValueMaker(this, input, random);
    this.pending = new PendingPromises(runContext.realm, trace, input.seed);
  }

  randomAt(given: string): Random {
    const path = this.input.isSteady ? given.replace(/#\d+/g, '') : given;
    const override = this.input.overrides.get(path);
    return new Random(hashText(path, override && 'roll' in override ? override.roll : this.input.seed));
  }

  /** A number that is new each time that this name asks, and after each outside call. */
  next(name: string): number {
    return hashText(this.turnOf(`${name} at ${this.moments}`), this.input.seed);
  }

  private turnOf(name: string): string {
    const turn = (this.turns.get(name) ?? 0) + 1;
    this.turns.set(name, turn);
    return turn === 1 ? `${name}()` : `${name}()#${turn}`;
  }

  /** Other code gets to run. It may shorten a list, as a listener does that removes itself. */
  letOthersRun(): void {
    this.moments += 1;
    if (this.isChanging && this.input.seed % 2 === 0) for (const list of this.lists) list.shift();
  }

  value(place: Place): unknown {
    const { path, shape } = place;
    const known = this.values.get(path);
    if (known !== undefined || this.values.has(path)) return known;
    const override = this.input.overrides.get(path);
    const value =
      override && 'value' in override && fits(shape, override.value)
        ? this.given(path, override.value)
        : this.maker.make(place, this.randomAt(path));
    this.values.set(path, value);
    if (shape && shape !== PROMISE) this.shapes.set(path, shape);
    return value;
  }

  private given(path: string, value: Primitive | [Primitive]): unknown {
    if (!Array.isArray(value)) return value;
    this.values.set(`${path}[0]`, value[0]);
    return this.array(path, value);
  }

  array(path: string, elements: unknown[]): unknown[] {
    const { trace } = this;
    const list = this.runContext.realm.blank.array(...elements);
    if (this.isChanging) this.lists.push(list);
    const watched = new Proxy(list, {
      get: (target, key) => {
        if (typeof key === 'string' && /^(length$|\d)/.test(key)) trace.lookInto(path);
        return Reflect.get(target, key);
      },
      set: (target, key, value) => (trace.write(`${path}[${String(key)}]`, [value]), Reflect.set(target, key, value)),
      deleteProperty: (target, key) => (
        trace.write(`${path}[${String(key)}]`, []),
        Reflect.deleteProperty(target, key)
      ),
    });
    return trace.named(path, watched);
  }

  /** Outside data as it is now. What the function wrote stays; anything else may have changed since other code ran. */
  current(place: Place): unknown {
    const value = this.value(place);
    return this.isChanging && this.moments > 0 && typeof value !== 'function'
      ? this.value({ ...place, path: `${place.path} (after call ${this.moments})` })
      : value;
  }

  private callBack(callback: (...args: unknown[]) => unknown, turn: string): void {
    // A callback that hands itself out again would never end.
    if (this.callingBack) return;
    this.callingBack = true;
    try {
      const args = [0, 1, 2].map((index) =>
        this.value({ path: `callback of ${turn}[${index}]`, name: `callback#${index}` }),
      );
      const result = callback.apply(this.objectAt('callback this'), args);
      this.trace.record('has its callback return', this.trace.resultIgnored.has(callback) ? undefined : result);
    } finally {
      this.callingBack = false;
    }
  }

  call({ path, name, shape }: Place, receiver: unknown, args: unknown[], isNew: boolean): unknown {
    const { trace, runContext } = this;
    const { comparison } = runContext;
    if (IGNORES_RESULTS.test(path)) for (const arg of args) trace.resultIgnored.add(arg);
    if ((path === '__import' || path === 'require') && typeof args[0] === 'string')
      args[0] = withoutNodePrefix(args[0]);
    const isOnProps = comparison.hasFrozenProps && receiver === this.values.get('arguments[0]');
    trace.call(isNew ? `new ${path}` : path, isOnProps ? undefined : receiver, args);
    this.letOthersRun();
    const turn = this.turnOf(isNew ? `new ${path}` : path);
    if (this.callsCallbacks)
      for (const arg of args)
        if (trace.escaped.includes(arg as never)) this.callBack(arg as (...args: unknown[]) => unknown, turn);
    const failure = `${turn} throws`;
    const random = this.randomAt(failure);
    const throws = random.chance(this.input.overrides.has(failure) ? 0.5 : this.maker.offHintRate / 2);
    this.values.set(failure, throws);
    if (throws) throw trace.named(`error from ${turn}`, new runContext.realm.global.Error(turn));
    const result = { path: turn, name: `${name}()` };
    if (isNew) return recordingProxy(this, result, random, false);
    const declared = shape?.kind === 'function' ? shape.of : undefined;
    return this.value({
      ...result,
      shape: declared ?? (comparison.promises.includes(result.name) ? PROMISE : undefined),
    });
  }

  objectAt(path: string, shape?: Shape): unknown {
    if (!this.values.has(path))
      this.values.set(path, recordingProxy(this, { path, name: path, shape }, this.randomAt(path), false));
    return this.values.get(path);
  }

  /** What a `with` statement looks the function's free variables up in. */
  scope(): object {
    const { trace, runContext } = this;
    const written = new Map<string | symbol, unknown>([
      ['__jsx', elementFactory(this)],
      ['__fragment', Symbol.for('Fragment')],
      [NEEDLESS_FRAGMENT, NEEDLESS_FRAGMENT],
    ]);
    const read = (name: string): unknown => {
      const value = this.current({ path: name, name, shape: runContext.types.get(name) });
      if (runContext.comparison.observedNames.includes(name)) trace.read('', name, value);
      return value;
    };
    const scope: object = new Proxy(
      {},
      {
        has: () => true,
        get: (_, key) => (typeof key === 'symbol' || written.has(key) ? written.get(key) : read(key)),
        set: (_, key, value) => {
          trace.write(String(key), [value]);
          written.set(key, value);
          return true;
        },
      },
    );
    trace.noReceiver = scope;
    return scope;
  }
}
