import { setImmediate as afterPromises } from 'node:timers/promises';
import { types } from 'node:util';
import { primitivesFor } from './primitives.js';
import type { Comparison } from './protocol.js';
import { Random } from './random.js';
import { Realm, type Subject } from './realm.js';
import { Trace } from './trace.js';
import type { Shape } from '../result/shapes.js';
import { GeneratedInputs, type Input, type RunContext } from './generated-inputs.js';

export interface Run {
  events: string[];
  /** The probes passed in calls that did not end in one of the engine's errors, and those that throw one again. */
  reached: Set<number>;
  /** All probes passed. */
  passed: Set<number>;
  steps: number;
  /** It was stopped for taking too many steps. */
  endless: boolean;
  args: unknown[];
  values: Map<string, unknown>;
  shapes: Map<string, Shape>;
  trace: Trace;
}

export const MAX_STEPS = 4000;
const MAX_CALLBACKS = 12;
const MAX_YIELDS = 40;
/** Waiting for a promise takes as long as this many steps. */
const STEPS_PER_WAIT = 20;
const OUT_OF_STEPS = Symbol('out of steps');

/** Runs either version of one comparison on an input. */
export class Runner {
  readonly runContext: RunContext;
  private readonly subjects = new Map<string, Subject>();
  private readonly builtIns: string[];
  private readonly mayWait: boolean;
  private readonly rethrows: Set<number>;
  private current!: { run: Run; inputs: GeneratedInputs; pending: Set<number>; maxSteps: number };

  constructor(private readonly comparison: Comparison) {
    const hit = (id: number): void => {
      const { run, pending, maxSteps } = this.current;
      pending.add(id);
      run.steps += 1;
      run.endless ||= run.steps > maxSteps;
      if (run.endless) throw OUT_OF_STEPS;
    };
    const realm = new Realm({
      hit,
      test: (id, value) => (hit(value ? id : id + 1), value),
      next: (name) => this.current.inputs.next(name),
    });
    this.runContext = {
      comparison,
      realm,
      hints: new Map(Object.entries(comparison.hints.byName)),
      primitives: primitivesFor(comparison.hints.literals),
      types: new Map(Object.entries(comparison.types)),
    };
    this.builtIns = [...new Set([...comparison.builtIns, 'undefined', 'NaN', 'Infinity'])];
    this.rethrows = new Set([...comparison.before.rethrows, ...comparison.after.rethrows]);
    this.mayWait = /\b(async|then|catch|finally|Promise)\b/.test(comparison.before.code + comparison.after.code);
  }

  private subject(side: 'before' | 'after', strict: boolean): Subject {
    const key = `${side} ${strict}`;
    const subject =
      this.subjects.get(key) ?? this.runContext.realm.compile(this.comparison[side].code, strict, this.builtIns);
    this.subjects.set(key, subject);
    return subject;
  }

  async run(side: 'before' | 'after', input: Input, maxSteps: number): Promise<Run> {
    const { parameters, variadic, strict, hasFrozenProps, types: declared } = this.comparison;
    const trace = new Trace(this.runContext.realm);
    const inputs = new GeneratedInputs(this.runContext, input, trace);
    const random = new Random(~input.seed);
    const count = Math.max(0, parameters + (variadic ? random.below(4) - 1 : 0));
    const run: Run = {
      events: trace.events,
      reached: new Set(),
      passed: new Set(),
      steps: 0,
      endless: false,
      args: [],
      values: inputs.values,
      shapes: inputs.shapes,
      trace,
    };
    this.current = { run, inputs, pending: new Set(), maxSteps };
    run.args = Array.from({ length: count }, (_, index) => {
      const path = `arguments[${index}]`;
      const shape = declared[path];
      return hasFrozenProps && index === 0 && !shape
        ? inputs.objectAt(path)
        : inputs.value({ path, name: `#${index}`, shape });
    });

    const load = this.subject(side, strict || random.chance(0.5))(inputs.scope());
    // An arrow function keeps the `this` around it, and any other takes its caller's.
    const [outer, own] = ['outer this', 'this'].map((path) => inputs.objectAt(path, declared.this));
    await this.observe('', () => load.call(outer).apply(own, run.args), !this.comparison.isResultIgnored);
    for (let turn = 0; turn < MAX_CALLBACKS && turn < trace.escaped.length * 2 && !run.endless; turn += 1) {
      // Each is called twice, because a closure may keep state.
      const callback = trace.escaped[turn >> 1]!;
      inputs.letOthersRun();
      const callLater = (): unknown => {
        const length = Math.max(callback.length, 1) + random.below(2);
        const args = Array.from({ length }, (_, index) =>
          inputs.value({ path: `callback${turn}[${index}]`, name: `callback#${index}` }),
        );
        const isClass = Function.prototype.toString.call(callback).startsWith('class');
        return isClass ? Reflect.construct(callback, args) : callback.apply(inputs.objectAt('callback this'), args);
      };
      await this.observe('then its callback ', callLater, !trace.resultIgnored.has(callback));
    }
    if (!run.endless) await this.observe('', () => trace.finish(), false);
    return run;
  }

  /** Lets the code run as far as it can, then settles one outside promise, until none is left. */
  private async wait(): Promise<void> {
    const { run, inputs, maxSteps } = this.current;
    if (this.mayWait) await afterPromises();
    while (!run.endless && inputs.pending.settleNext()) {
      inputs.letOthersRun();
      run.steps += STEPS_PER_WAIT;
      run.endless = run.steps > maxSteps;
      await afterPromises();
    }
  }

  /** Makes one call, and follows its result to the end if that is a promise or a generator. */
  private async observe(prefix: string, call: () => unknown, recordsResult = true): Promise<void> {
    const { run, pending } = this.current;
    const { trace } = run;
    let crashed = false;
    const record = (verb: string, value: unknown): void => {
      crashed ||= trace.isEngineError(value);
      if (!run.endless) trace.record(prefix + verb, value);
    };
    const follow = async (value: unknown): Promise<unknown> => {
      let outcome: unknown;
      // An outside promise that nobody takes is as unhandled as one that was never returned.
      if (types.isPromise(value) && (recordsResult || trace.nameOf(value) === 'object'))
        value.then(
          (result) => recordsResult && record('resolves to', (outcome = result)),
          (error) => record('rejects with', error),
        );
      if (types.isPromise(value) && !this.mayWait) await afterPromises();
      await this.wait();
      return types.isPromise(value) ? outcome : value;
    };
    try {
      const result = call();
      if (recordsResult) record('returns', result);
      await follow(result);
      for (let turn = 0; types.isGeneratorObject(result) && turn < MAX_YIELDS; turn += 1) {
        const step = (await follow(result.next(this.current.inputs.value({ path: `sent${turn}`, name: 'sent' })))) as
          IteratorResult<unknown> | undefined;
        record('yields', step);
        if (step?.done ?? true) break;
      }
    } catch (error) {
      record('throws', error);
      await this.wait();
    }
    trace.endCall(crashed || run.endless);
    for (const id of pending) {
      run.passed.add(id);
      if ((!crashed || this.rethrows.has(id)) && !run.endless) run.reached.add(id);
    }
    pending.clear();
  }
}
