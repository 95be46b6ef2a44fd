import { setImmediate as afterPromises } from 'node:timers/promises';
import { types } from 'node:util';
import { primitivesFor } from './primitives.js';
import type { Comparison } from './protocol.js';
import { Random } from './random.js';
import { Realm, type Subject } from './realm.js';
import { Trace } from './trace.js';
import { runContextFor, GeneratedInputs, type Input, type RunContext } from './generated-inputs.js';

export interface Run {
  events: string[];
  /** The probes passed in calls that did not end in one of the engine's errors. */
  reached: Set<number>;
  /** All probes passed. */
  passed: Set<number>;
  steps: number;
  /** It was stopped for taking too many steps. */
  endless: boolean;
  args: unknown[];
  values: Map<string, unknown>;
  trace: Trace;
}

export const MAX_STEPS = 4000;
const MAX_CALLBACKS = 12;
const MAX_YIELDS = 10;
const OUT_OF_STEPS = Symbol('out of steps');

/** Runs either version of one comparison on an input. */
export class Runner {
  readonly runContext: RunContext;
  private readonly subjects = new Map<string, Subject>();
  private readonly builtIns: string[];
  private readonly mayWait: boolean;
  private current!: { run: Run; inputs: GeneratedInputs; pending: Set<number> };

  constructor(private readonly comparison: Comparison) {
    const hit = (id: number): void => {
      const { run, pending } = this.current;
      pending.add(id);
      run.steps += 1;
      run.endless ||= run.steps > MAX_STEPS;
      if (run.endless) throw OUT_OF_STEPS;
    };
    const realm = new Realm({
      hit,
      test: (id, value) => (hit(value ? id : id + 1), value),
      next: (name) => (this.current.run.events.push(`calls ${name}()`), this.current.inputs.next(name)),
    });
    this.runContext = runContextFor(realm, comparison.hints, primitivesFor(comparison.hints.literals));
    this.builtIns = [...new Set([...comparison.builtIns, 'undefined', 'NaN', 'Infinity'])];
    this.mayWait = /\b(async|then|catch|finally|Promise)\b/.test(comparison.before.code + comparison.after.code);
  }

  private subject(side: 'before' | 'after', strict: boolean): Subject {
    const key = `${side} ${strict}`;
    const subject =
      this.subjects.get(key) ?? this.runContext.realm.compile(this.comparison[side].code, strict, this.builtIns);
    this.subjects.set(key, subject);
    return subject;
  }

  async run(side: 'before' | 'after', input: Input): Promise<Run> {
    const { parameters, variadic, strict } = this.comparison;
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
      trace,
    };
    this.current = { run, inputs, pending: new Set() };
    run.args = Array.from({ length: count }, (_, index) => inputs.value(`arguments[${index}]`, `#${index}`));

    const load = this.subject(side, strict || random.chance(0.5))(inputs.scope());
    // An arrow function keeps the `this` around it, and any other takes its caller's.
    await this.observe('', () => load.call(inputs.objectAt('outer this')).apply(inputs.objectAt('this'), run.args));
    for (let turn = 0; turn < MAX_CALLBACKS && turn < trace.escaped.length * 2 && !run.endless; turn += 1) {
      // Each is called twice, because a closure may keep state.
      const callback = trace.escaped[turn >> 1]!;
      await this.observe('then its callback ', () => {
        const length = Math.max(callback.length, 1) + random.below(2);
        const args = Array.from({ length }, (_, index) =>
          inputs.value(`callback${turn}[${index}]`, `callback#${index}`),
        );
        const isClass = Function.prototype.toString.call(callback).startsWith('class');
        return isClass ? Reflect.construct(callback, args) : callback.apply(inputs.objectAt('callback this'), args);
      });
    }
    if (!run.endless) await this.observe('', () => trace.finish(), false);
    return run;
  }

  /** Makes one call, and follows its result to the end if that is a promise or a generator. */
  private async observe(prefix: string, call: () => unknown, recordsResult = true): Promise<void> {
    const { run, pending } = this.current;
    const { trace } = run;
    let crashed = false;
    const record = (verb: string, value: unknown): void => {
      crashed ||= trace.isEngineError(value);
      if (value !== OUT_OF_STEPS) trace.record(prefix + verb, value);
    };
    const follow = async (value: unknown): Promise<unknown> => {
      let outcome: unknown;
      if (types.isPromise(value))
        value.then(
          (result) => record('resolves to', (outcome = result)),
          (error) => record('rejects with', error),
        );
      if (this.mayWait || types.isPromise(value)) await afterPromises();
      return types.isPromise(value) ? outcome : value;
    };
    try {
      const result = call();
      if (recordsResult) record('returns', result);
      if (this.mayWait || types.isPromise(result)) await follow(result);
      for (let turn = 0; types.isGeneratorObject(result) && turn < MAX_YIELDS; turn += 1) {
        const step = (await follow(result.next(this.current.inputs.value(`sent${turn}`, 'sent')))) as
          IteratorResult<unknown> | undefined;
        record('yields', step);
        if (step?.done ?? true) break;
      }
    } catch (error) {
      record('throws', error);
      if (this.mayWait) await afterPromises();
    }
    for (const id of pending) {
      run.passed.add(id);
      if (!crashed && !run.endless) run.reached.add(id);
    }
    pending.clear();
  }
}
