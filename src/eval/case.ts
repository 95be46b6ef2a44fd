export interface Case {
  name: string;
  rule: string;
  /** The model has to choose a name or a type, or to write the fix itself. A trap's obvious fix changes behaviour. */
  kind: 'name' | 'rewrite' | 'trap' | 'type' | 'replacement';
  /** The rule's options. */
  options?: unknown;
  /** A function called `name`, with one finding that no recipe fixes alone. */
  code: string;
  /** Expressions that must come out the same after the fix. */
  probes: string[];
  /** For a type or a replacement: what the fixed code must match. It can compile and still mislead. */
  expected?: RegExp;
}
