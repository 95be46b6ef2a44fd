import { isFunction, lastName, nodesIn } from '../syntax/ast.js';
import type { Change } from '../syntax/function-change.js';
import { measureFunctions } from '../syntax/functions.js';
import { parseJavaScript } from '../syntax/source.js';
import { DiskCache } from '../system/disk-cache.js';
import { messageOf } from '../system/errors.js';
import type { Confine } from '../system/sandbox.js';
import { Worker } from '../system/worker.js';
import { beyondInputs } from './beyond-inputs.js';
import { changedStatements } from './changed-statements.js';
import { declaredTypesOf, type TypeReader } from './declared-types.js';
import { removesCheck } from './doubted-types.js';
import { collectHints } from './hints.js';
import { minifyAlike } from './minify.js';
import { instrument, type Compiled } from './probes.js';
import type { Comparison, Grade } from './protocol.js';
import { builtInsOf, hidesNames, isStrict, standalone } from './standalone.js';
import { frameworkFacts, promisesIn } from './surroundings.js';

function parse(code: string): Compiled {
  const program = parseJavaScript(code, 'commonjs');
  const functions = measureFunctions(program)
    .map(({ node }) => node)
    .filter(isFunction);
  const wrapper = functions.findIndex(
    ({ parent }) => parent.type === 'CallExpression' && code.startsWith('__subject', parent.range[0]),
  );
  return { code, program, subject: functions[wrapper + 1]! };
}

/** What the code that esbuild writes for `using` needs. */
const FOR_USING = ['Symbol', 'TypeError', 'Error', 'Object', 'Promise'];

type Facts = Pick<Comparison, 'types' | 'thorough'> & ReturnType<typeof frameworkFacts>;

function comparisonOf(change: Change, was: Compiled, is: Compiled, brief: boolean, facts: Facts): Comparison {
  const [before, after] = instrument(was, is, facts.thorough);
  const subjects = [was.subject, is.subject];
  const nodes = subjects.flatMap(nodesIn);
  return {
    ...facts,
    name: change.before.fn.name.replace(/\(.*\)$/, ' callback'),
    before,
    after,
    parameters: was.subject.params.length,
    parameterNames: change.before.fn.node.params
      .filter((node) => lastName(node) !== 'this')
      .map((node) => (node.type === 'AssignmentPattern' ? node.left : node))
      .map((node) => (node.type === 'Identifier' ? node.name : '')),
    variadic: nodes.some(
      (node) => node.type === 'RestElement' || (node.type === 'Identifier' && node.name === 'arguments'),
    ),
    strict: isStrict(change.before),
    builtIns: [
      ...builtInsOf(change.before),
      ...builtInsOf(change.after),
      ...((was.code + is.code).includes('__using') ? FOR_USING : []),
    ],
    hints: collectHints(subjects),
    promises: promisesIn(was.subject),

    isAsync: nodes.some((node) => isFunction(node) && node.async),
    brief,
  };
}

export interface GradeOptions {
  /** For code that a model wrote, where the change can be anything. */
  thorough?: boolean;
  /** The lint rules say so. */
  usesReact?: boolean;
  readTypes?: TypeReader;
}

/** Says how far the two versions of a function can be shown to do the same. They run in a confined child. */
export class Grader {
  /** The second starts only when two comparisons are wanted at once. */
  private readonly workers: Worker<Comparison, Grade>[];
  /** How many grades are `unknown` because a tool failed. */
  toolFailures = 0;

  constructor(
    confine?: Confine,
    private readonly cache = new DiskCache(),
  ) {
    const options = {
      script: 'dist/src/evidence/child.js',
      // The sandbox's own program is found by PATH. The zone is hours and minutes off UTC, and has summer time.
      env: { TZ: 'America/St_Johns', PATH: process.env.PATH ?? '' },
      execArgv: ['--max-old-space-size=512', '--disallow-code-generation-from-strings'],
      confine,
      // Only for a child that is stuck. Its work is bounded by steps, and by the processor time that its watchdog allows.
      timeoutMs: 900_000,
    };
    this.workers = [new Worker(options), new Worker(options)];
  }

  async grade(given: Change, { thorough = false, usesReact = false, readTypes }: GradeOptions = {}): Promise<Grade> {
    try {
      const change = given.before.fn === given.before.source.topLevel ? changedStatements(given) : given;
      const sides = [change.before, change.after].map((version) => {
        const { source, fn } = version;
        return [source.language, fn.name, source.slice(fn.whole), isStrict(version), builtInsOf(version)];
      });
      // A guard or a conversion is there because a value may break its type, so no type vouches for its removal.
      const types = !readTypes || removesCheck(change) ? {} : await declaredTypesOf(change.before, readTypes);
      const facts = { thorough, types, ...frameworkFacts(change.before, usesReact) };
      const { known, keep } = this.cache.at<Grade>('grade', facts, sides);
      return known ?? keep(await this.gradeAfresh(change, facts));
    } catch (error) {
      this.toolFailures += 1;
      return { kind: 'unknown', why: messageOf(error).split('\n').at(-1)! };
    }
  }

  private async gradeAfresh(change: Change, facts: Facts): Promise<Grade> {
    const [was, is] = await Promise.all([standalone(change.before), standalone(change.after)]);
    if (hidesNames(change.before) || hidesNames(change.after))
      return { kind: 'unknown', why: 'the function uses eval or with' };
    if (was === is) return { kind: 'identical' };
    const alike = await minifyAlike(was, is);
    const [before, after] = [parse(was), parse(is)];
    const running = this.compare(comparisonOf(change, before, after, alike, facts));
    const grade = await (alike ? running.catch(() => undefined) : running);
    if (grade?.kind === 'differs') return grade;
    if (alike || !grade) return { kind: 'identical' };
    const why = beyondInputs(before.subject, after.subject);
    return why ? { kind: 'unknown', why } : grade;
  }

  private async compare(comparison: Comparison): Promise<Grade> {
    const [idlest] = this.workers.toSorted((a, b) => a.load - b.load);
    const isTyped = !comparison.brief && Object.keys(comparison.types).length > 0;
    const grade = isTyped ? await idlest!.ask(comparison) : undefined;
    // A changed branch that the types rule out can still be reached without them.
    if (grade && grade.kind !== 'unknown') return grade;
    return idlest!.ask({ ...comparison, types: {} });
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close()));
  }
}
