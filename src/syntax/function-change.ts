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
