import type { MeasuredFunction } from './functions.js';
import type { Source } from './source.js';

/** One function in one version of its file. */
export interface Version {
  source: Source;
  fn: MeasuredFunction;
}

export interface Change {
  before: Version;
  after: Version;
}

/** What `items` has more often than `others`. */
export function surplus(items: string[], others: string[]): string[] {
  const left = [...others];
  return items.filter((item) => {
    const index = left.indexOf(item);
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}
