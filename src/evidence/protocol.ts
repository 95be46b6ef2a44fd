import type { DeclaredTypes } from './declared-types.js';
import type { Literal } from './names-and-literals.js';
import type { Instrumented } from './probes.js';

export type ValueKind =
  | 'string'
  | 'number'
  | 'boolean'
  | 'bigint'
  | 'symbol'
  | 'nullish'
  | 'literal'
  | 'array'
  | 'object'
  | 'function'
  | 'promise'
  | 'date'
  | 'regexp'
  | 'error'
  | 'map'
  | 'set'
  | 'bytes';

/** What the code does with the values that go by one name. It steers the inputs, and vouches for nothing. */
export interface Hint {
  /** One entry per use, so the commoner use is the likelier. */
  kinds: ValueKind[];
  literals: Literal[];
  properties: string[];
  /** The names that the value goes on to have. */
  aliases: string[];
}

export const NO_HINT: Hint = { kinds: [], literals: [], properties: [], aliases: [] };

export interface Hints {
  /** Keyed by `name`, `.property`, `name()`, `name[]`, `#0` for a parameter or `callback#0` for an inner function's. */
  byName: Record<string, Hint>;
  literals: Literal[];
  /** The properties that the code reads by name. */
  keys: string[];
}

export interface Comparison {
  name: string;
  before: Instrumented;
  after: Instrumented;
  parameters: number;
  /** Empty for one that is destructured, or that collects the rest. */
  parameterNames: string[];
  /** It reads `arguments` or has a rest parameter. */
  variadic: boolean;
  strict: boolean;
  builtIns: string[];
  hints: Hints;
  types: DeclaredTypes;
  /** The names of calls that always return a promise. */
  promises: string[];

  /** It awaits something, so any outside call may return a promise. */
  isAsync: boolean;
  usesVue: boolean;

  /** Its caller is known to ignore what it returns. */
  isResultIgnored: boolean;
  /** The first argument is a React component's props, which have no getters and never change. */
  hasFrozenProps: boolean;
  /** Outside names whose reading can itself be observed. */
  observedNames: string[];
  /** The versions minify alike, so running them is only a second opinion. */
  brief: boolean;
  /** The change can be anything, as in code that a model wrote. */
  thorough: boolean;
}

export type Grade =
  | { kind: 'identical' }
  | { kind: 'compared'; restsOnTypes?: boolean }
  | { kind: 'differs'; counterexample: string }
  | { kind: 'unknown'; why: string };
