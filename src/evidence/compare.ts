import { describeDifference } from './counterexample.js';
import { lengthsFor, type Primitive } from './primitives.js';
import type { Comparison, Grade } from './protocol.js';
import { Random } from './random.js';
import { MAX_STEPS, Runner, type Run } from './run.js';
import { fits, type Shape } from '../result/shapes.js';
import type { Input } from './generated-inputs.js';

// Effort is counted in runs and steps, not in time, so that a verdict is the same on every machine.
const FRESH_INPUTS = { brief: 24, full: 150 };
const MAX_STEERED_INPUTS = 1200;
const MAX_EXPLORING_INPUTS = 300;
const MAX_VARIED_INPUTS = 700;
const EXTREME_INPUTS = { mechanical: 16, thorough: 40 };
const TOTAL_STEPS = 600_000;
/** A run that was stopped gets a second chance to end, a few times. */
const LONG_RUNS = { steps: 120_000, totalSteps: 2_500_000, failures: 2 };
/** For a fixer's or a recipe's edit, the calls, writes and results after which the search for its branches ends, and each later one. */
const MAX_EVENTS = { reaching: 50_000, further: 12_000 };
const WITNESSES_PER_BRANCH = 8;
const COUNTEREXAMPLES_TO_CHOOSE_FROM = 8;

interface Witness {
  input: Input;
  paths: string[];
  shapes: Map<string, Shape>;
}

function agree(before: Run, after: Run): boolean {
  const sameSoFar = (length: number): boolean =>
    before.events.slice(0, length).every((event, index) => event === after.events[index]);
  if (!before.endless && !after.endless)
    return before.events.length === after.events.length && sameSoFar(before.events.length);
  // One version may spend more steps on the same work, so a run that was stopped says little.
  const shared = Math.min(before.events.length, after.events.length);
  return Math.min(before.steps, after.steps) > MAX_STEPS / 10 && sameSoFar(shared);
}

/** Looks for an input on which the two versions differ, and keeps track of the branches that were reached. */
class Search {
  readonly counterexamples: string[] = [];
  /** Some value was made to fit a declared type. */
  restsOnTypes = false;
  private readonly runner: Runner;
  private readonly random = new Random(1);
  private readonly passed = new Set<number>();
  /** Inputs that were the first to pass some probe. */
  private readonly frontier: Witness[] = [];
  private readonly witnesses: Map<number, Witness[]>;
  private steps = 0;
  private eventsLeft = Infinity;
  private readonly longRuns = { steps: 0, failures: 0 };
  private readonly lengths: number[];
  /** The code may count its own loop to a number that takes many steps. */
  private readonly countsFar: boolean;

  constructor(private readonly comparison: Comparison) {
    this.runner = new Runner(comparison);
    const { literals } = comparison.hints;
    this.lengths = lengthsFor(literals);
    this.countsFar = literals.some((literal) => typeof literal === 'number' && literal >= 20);
    this.witnesses = new Map([...comparison.before.changed, ...comparison.after.changed].map((id) => [id, []]));
  }

  get over(): boolean {
    return (
      this.steps > TOTAL_STEPS || this.eventsLeft < 0 || this.counterexamples.length >= COUNTEREXAMPLES_TO_CHOOSE_FROM
    );
  }

  begin(search: keyof typeof MAX_EVENTS): void {
    if (!this.comparison.thorough) this.eventsLeft = MAX_EVENTS[search];
  }

  get reachedAll(): boolean {
    return [...this.witnesses.values()].every((found) => found.length >= WITNESSES_PER_BRANCH);
  }

  get passedAll(): boolean {
    return this.comparison.before.all.every((id) => this.passed.has(id));
  }

  private async runBoth(input: Input): Promise<[Run, Run]> {
    const { runner, longRuns } = this;
    const both = async (maxSteps: number): Promise<[Run, Run]> => [
      await runner.run('before', input, maxSteps),
      await runner.run('after', input, maxSteps),
    ];
    const [before, after] = await both(MAX_STEPS);
    this.steps += before.steps + after.steps;
    this.eventsLeft -= before.events.length + after.events.length;
    const isWorthIt = before.endless !== after.endless || (before.endless && (this.countsFar || input.length));
    const hasRoom = longRuns.failures < LONG_RUNS.failures && longRuns.steps < LONG_RUNS.totalSteps;
    if (!isWorthIt || !hasRoom || this.comparison.brief) return [before, after];
    const runs = await both(LONG_RUNS.steps);
    // Writing down an event takes about as long as ten steps.
    for (const { steps, events } of runs) longRuns.steps += steps + events.length * 10;
    if (runs[0].endless) longRuns.failures += 1;
    return runs;
  }

  private async attempt(input: Input): Promise<void> {
    const [before, after] = await this.runBoth(input);
    this.restsOnTypes ||= before.shapes.size > 0;
    if (!agree(before, after)) this.counterexamples.push(describeDifference(this.comparison, before, after));

    const witness = { input, paths: [...before.values.keys()], shapes: before.shapes };
    const known = this.passed.size;
    for (const id of [...before.passed, ...after.passed]) this.passed.add(id);
    // Getting through a probe without crashing afterwards is progress of its own.
    for (const id of before.reached) this.passed.add(-1 - id);
    if (this.passed.size > known && !before.endless) this.frontier.push(witness);
    for (const id of [...before.reached, ...after.reached]) this.witnesses.get(id)?.push(witness);
  }

  fresh(): Promise<void> {
    return this.attempt({ seed: this.random.integer(), overrides: new Map() });
  }

  /** Tries long lists and texts, and outside functions that never change their answer, on inputs that got far. */
  async stretch(): Promise<void> {
    const { random, frontier, lengths } = this;
    const total = EXTREME_INPUTS[this.comparison.thorough ? 'thorough' : 'mechanical'];
    for (let count = 0; count < total && !this.over; count += 1) {
      const known = frontier.length > 0 && random.chance(0.5) ? random.pick(frontier).input : undefined;
      const { seed, overrides } = known ?? { seed: random.integer(), overrides: new Map() };
      const extreme = count % 2 ? { isSteady: true } : { length: lengths[(count / 2) % lengths.length] };
      await this.attempt({ seed, overrides, ...extreme });
    }
  }

  /** Changes a few values of an input that got far, or of one that reached a branch that is still short of witnesses. */
  steer(): Promise<void> {
    const { random } = this;
    const rare = [...this.witnesses.values()].filter((found) => found.length < WITNESSES_PER_BRANCH).flat();
    const pool =
      rare.length > 0 && random.chance(0.5) ? rare : random.chance(0.5) ? this.frontier.slice(-3) : this.frontier;
    if (pool.length === 0 || random.chance(0.2)) return this.fresh();
    const { input, paths } = random.pick(pool);
    const overrides = new Map(input.overrides);
    for (let count = random.below(3); count >= 0 && paths.length > 0; count -= 1) {
      overrides.set(random.pick(random.chance(0.5) ? paths.slice(-4) : paths), { roll: random.integer() });
    }
    return this.attempt({ ...input, overrides });
  }

  /** Takes inputs that reach the changed code, and puts each primitive in the place of one of their values. */
  async vary(): Promise<void> {
    const { before, after, hints } = this.comparison;
    // `['a'] == 'a'`, which nothing but a list of that very literal shows.
    const [had, has] = [before, after].map(({ code }) => code.match(/ [=!]= (?!null|void)/g)?.length);
    const lists = had === has ? [] : hints.literals.map((literal): [Primitive] => [literal]);
    const all = [...lists, ...this.runner.runContext.primitives.all];
    const chosen = [...this.witnesses.values()].flatMap((witnesses) => {
      const small = witnesses.filter(({ input }) => !input.length && !input.isSteady);
      const found = small.length > 0 ? small : witnesses;
      return [found[0]!, found.at(-1)!, this.random.pick(found)];
    });
    const plan = [...new Set(chosen)].flatMap(({ input, paths, shapes }) =>
      paths
        .filter((path) => !path.endsWith(' throws'))
        .slice(0, 40)
        .flatMap((path) =>
          // `undefined` and `null` tell most mistakes apart, so they come first when there is not room for all.
          all
            .map((value, index) => ({
              input,
              path,
              value,
              rank: index < lists.length + 2 ? this.random.below(200) : this.random.below(1000),
            }))
            .filter(({ value }) => fits(shapes.get(path), value)),
        ),
    );
    for (const { input, path, value } of plan.sort((a, b) => a.rank - b.rank).slice(0, MAX_VARIED_INPUTS)) {
      if (!this.over) await this.attempt({ ...input, overrides: new Map(input.overrides).set(path, { value }) });
    }
  }
}

export async function compare(comparison: Comparison): Promise<Grade> {
  const search = new Search(comparison);
  search.begin('reaching');
  for (let count = FRESH_INPUTS[comparison.brief ? 'brief' : 'full']; count > 0 && !search.over; count -= 1)
    await search.fresh();
  if (!comparison.brief) {
    search.begin('further');
    await search.stretch();
    search.begin('reaching');
    for (let count = 0; count < MAX_STEERED_INPUTS && !search.over && !search.reachedAll; count += 1)
      await search.steer();
    search.begin('further');
    // A change can show in any branch after it, so the others are looked for too.
    for (
      let count = 0;
      count < MAX_EXPLORING_INPUTS && !search.over && search.reachedAll && !search.passedAll;
      count += 1
    )
      await search.steer();
    search.begin('further');
    if (search.reachedAll) await search.vary();
    search.begin('further');
    if (search.reachedAll && comparison.thorough) await search.stretch();
  }
  const [shortest] = search.counterexamples.sort((a, b) => a.length - b.length);
  if (shortest !== undefined) return { kind: 'differs', counterexample: shortest };
  return search.reachedAll && !comparison.brief
    ? { kind: 'compared', restsOnTypes: search.restsOnTypes || undefined }
    : { kind: 'unknown', why: 'the generated inputs did not reach every changed branch' };
}
