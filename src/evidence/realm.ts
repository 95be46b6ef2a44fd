import { types } from 'node:util';
import vm from 'node:vm';
import { parseRegExpLiteral } from '@eslint-community/regexpp';
import { meaningOf } from './patterns.js';

export interface Hooks {
  hit(id: number): void;
  test(id: number, value: unknown): unknown;
  /** A value that differs from call to call, such as the time. */
  next(name: string): number;
}

export type Subject = (scope: object) => (this: unknown) => (...args: unknown[]) => unknown;

const SETUP = `(hooks, ownErrors, types) => {
  Error.stackTraceLimit = 0;
  const TooLong = RangeError;
  Math.random = () => (hooks.next('Math.random') % 1000) / 1000;
  const now = () => 1.7e12 + hooks.next('Date.now') % 1e6;
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
  });
  const own = (error) => (ownErrors.add(error), error);
  for (const name of ['Error', 'TypeError', 'RangeError', 'SyntaxError', 'ReferenceError', 'URIError', 'EvalError', 'AggregateError']) {
    globalThis[name] = new Proxy(globalThis[name], {
      construct: (...call) => own(Reflect.construct(...call)),
      apply: (...call) => own(Reflect.apply(...call)),
    });
  }
  // An input such as 2e9 as a length would take a minute and gigabytes in one step.
  const bounded = (size) => {
    const length = Object(size) === size ? size.length : size;
    if (/^(number|string)$/.test(typeof length) && length > 1e6) throw new TooLong();
  };
  for (const name of Object.getOwnPropertyNames(globalThis).filter((name) => /.Array$|^ArrayBuffer$/.test(name))) {
    const real = globalThis[name];
    const proxy = new Proxy(real, {
      construct: (_, args, newTarget) => (bounded(args[0]), Reflect.construct(real, args, newTarget === proxy ? real : newTarget)),
    });
    globalThis[name] = real.prototype.constructor = proxy;
  }
  const { from } = Array;
  Array.from = function (...args) { return args[0] && !types.isProxy(args[0]) && bounded({ length: args[0].length }), from.apply(this, args); };
  const { fill } = Array.prototype;
  Array.prototype.fill = function (...args) { return bounded(this), fill.apply(this, args); };
  return Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, globalThis[name]]));
}`;

// A bound function has no `prototype`, which a proxy could not answer for. `bind` is taken before the code can replace it.
const BLANK = `((bind) => ({ object: () => ({}), array: (...elements) => elements, function: bind.bind(function () {}, null) }))(Function.prototype.bind)`;

/** A fresh set of built-ins for one comparison, with the clock and chance taken out. It isolates; it does not confine. */
export class Realm {
  private readonly context = vm.createContext({}, { codeGeneration: { strings: false, wasm: false } });
  /** Errors that the code made, as opposed to the engine. */
  readonly ownErrors = new WeakSet<object>();
  private readonly spellings = new Map<string, string>();
  readonly global: typeof globalThis;
  /** Makes values that inherit from this realm's built-ins. */
  readonly blank: { object(): object; array(...elements: unknown[]): unknown[]; function(): object } = vm.runInContext(
    BLANK,
    this.context,
  );

  constructor(private readonly hooks: Hooks) {
    this.global = vm.runInContext(SETUP, this.context)(hooks, this.ownErrors, { isProxy: types.isProxy });
  }

  /** Patterns that mean the same get one spelling. */
  spellingOf(pattern: RegExp): string {
    const text = String(pattern);
    if (!this.spellings.has(text)) {
      const meaning = meaningOf(parseRegExpLiteral(text));
      this.spellings.set(meaning, this.spellings.get(meaning) ?? text).set(text, this.spellings.get(meaning)!);
    }
    return this.spellings.get(text)!;
  }

  /** Compiles a standalone function so that every outside name but `builtIns` is looked up in `scope`. */
  compile(code: string, strict: boolean, builtIns: string[]): Subject {
    const body = `${strict ? '"use strict";' : ''} const { ${builtIns.join()} } = __global; let __found; const __subject = (fn) => { __found = fn; }; ${code}; return __found;`;
    const load = vm.runInContext(
      `(function (__scope) { with (__scope) return function (__hit, __test, __global) { ${body} }; })`,
      this.context,
    );
    return (scope) => load(scope)(this.hooks.hit, this.hooks.test, this.global);
  }
}
