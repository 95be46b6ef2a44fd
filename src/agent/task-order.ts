import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import { hasKnownRewrite } from './rewrite-rules.js';

/** A rule that has failed this often with no fix waits until the other rules have had their turn, or for good if no rewrite of it is known. */
const FAILURES_BEFORE_WAITING = 3;

/** A name is quick and mostly works. A rewrite works more often where the model can be told or shown how. */
function rankOf({ ruleId }: Finding, fixedRules: ReadonlySet<string>): number {
  const { naming, typeQuestion, howTo } = ruleFor(ruleId);
  if (naming) return 0;
  if (typeQuestion) return 1;
  return howTo || fixedRules.has(ruleId) ? 2 : 3;
}

/** One model's tasks, likeliest first, since a night may end before they do. */
export class TaskQueue implements Iterable<Finding> {
  private readonly failures = new Map<string, number>();

  /** `fixedRules` are those of which tonight has an accepted fix. */
  constructor(
    private readonly tasks: Finding[],
    private readonly fixedRules: ReadonlySet<string>,
  ) {}

  note({ ruleId }: Finding, wasFixed: boolean): void {
    this.failures.set(ruleId, wasFixed ? -Infinity : (this.failures.get(ruleId) ?? 0) + 1);
  }

  *[Symbol.iterator](): Iterator<Finding> {
    const { tasks, fixedRules, failures } = this;
    const sorted = tasks.toSorted(
      (a, b) => rankOf(a, fixedRules) - rankOf(b, fixedRules) || (a.complexity ?? 0) - (b.complexity ?? 0),
    );
    const waiting: Finding[] = [];
    for (const task of sorted) {
      if ((failures.get(task.ruleId) ?? 0) < FAILURES_BEFORE_WAITING) yield task;
      else if (hasKnownRewrite(task)) waiting.push(task);
    }
    yield* waiting;
  }
}
