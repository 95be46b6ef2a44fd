import type { GeneratedInputs, Input } from './generated-inputs.js';
import { around, textOfLength, THEMES, type Primitive } from './primitives.js';
import { NO_HINT, type ValueKind } from './protocol.js';
import type { Random } from './random.js';
import { recordingProxy } from './recording-proxy.js';
import { fits, membersOf, type Shape } from '../result/shapes.js';

/** Where a value stands. */
export interface Place {
  path: string;
  /** The key of its hints. */
  name: string;
  depth?: number;
  shape?: Shape;
}

const ANY_KIND: ValueKind[] = [
  'string',
  'string',
  'number',
  'number',
  'literal',
  'boolean',
  'nullish',
  'object',
  'object',
  'object',
  'array',
  'function',
];
const PRIMITIVE_KINDS = ['string', 'number', 'boolean', 'nullish'];
const OFF_HINT_RATES = [0, 0, 0.03, 0.1, 0.4];
const DEEPEST = 4;
/** An element of a list, or the result of a repeated call. Were those long too, a run would grow with the square. */
const REPEATED = /(?<!^arguments)\[\d+\]|#\d/;

/** Makes the values of one run: by their declared types, else by what the code does with them. */
export class ValueMaker {
  readonly offHintRate: number;
  private readonly theme: Primitive[] | undefined;

  constructor(
    private readonly inputs: GeneratedInputs,
    private readonly input: Input,
    random: Random,
  ) {
    const rate = random.pick(OFF_HINT_RATES);
    this.offHintRate = input.length || input.isSteady ? 0 : rate;
    this.theme = random.chance(0.35) && !input.length ? random.pick(THEMES) : undefined;
  }

  make(place: Place, random: Random): unknown {
    const { path, name, shape } = place;
    if (shape) return this.ofShape(random.pick(membersOf(shape)), place, random);
    const { kinds } = this.inputs.runContext.hints.get(name) ?? NO_HINT;
    const isRerolled = this.input.overrides.has(path);
    if (kinds.length > 0 && !random.chance(isRerolled ? 0.3 : this.offHintRate))
      return this.ofKind(random.pick(kinds), place, random);
    // One odd element would end most runs over a long list early.
    if (this.input.length && name.endsWith('[]'))
      return this.ofKind(this.inputs.randomAt(name).pick(['number', 'string', 'object']), place, random);
    const isPromise = name.endsWith('()') && this.inputs.runContext.comparison.isAsync && random.chance(0.25);
    return this.ofKind(isPromise ? 'promise' : random.pick(ANY_KIND), place, random);
  }

  private ofShape(shape: Shape, given: Place, random: Random): unknown {
    const place = { ...given, shape };
    switch (shape.kind) {
      case 'undefined':
      case 'union':
        return undefined;
      case 'constant':
        return shape.value;
      case 'tuple':
        return this.inputs.array(
          place.path,
          shape.elements.map(({ of }, index) => this.element(place, index, of)),
        );
      case 'string':
      case 'number': {
        const { literals } = this.inputs.runContext.hints.get(place.name) ?? NO_HINT;
        const near = [...literals, ...literals.flatMap(around)].filter((value) => fits(shape, value));
        return near.length > 0 && random.chance(0.5) ? random.pick(near) : this.ofKind(shape.kind, place, random);
      }
      default:
        return this.ofKind(shape.kind, place, random);
    }
  }

  private element({ path, name, depth = 0 }: Place, index: number | string, shape: Shape | undefined): unknown {
    return this.inputs.value({ path: `${path}[${index}]`, name: `${name}[]`, depth: depth + 1, shape });
  }

  private longLength({ path }: Place): number | undefined {
    return this.input.length && !REPEATED.test(path) ? this.input.length : undefined;
  }

  private elements(place: Place, random: Random): unknown[] {
    const { shape, depth = 0 } = place;
    const length = this.longLength(place) ?? (depth < DEEPEST ? random.below(4) : 0);
    return Array.from({ length }, (_, index) =>
      this.element(place, index, shape && 'of' in shape ? shape.of : undefined),
    );
  }

  private primitive(kind: ValueKind, place: Place, random: Random): Primitive {
    const { primitives } = this.inputs.runContext;
    const themed = this.theme?.filter((value) => fits(place.shape, value));
    if (themed?.length && random.chance(0.8)) return random.pick(themed);
    const length = this.longLength(place);
    if (kind === 'string') return length && random.chance(0.7) ? textOfLength(length) : random.pick(primitives.strings);
    if (kind !== 'number') return kind === 'boolean' ? random.chance(0.7) : random.pick([null, undefined]);
    if (this.input.length && random.chance(0.8)) return random.below(this.input.length * 2);
    return random.chance(0.5) ? random.below(4) : random.pick(primitives.numbers);
  }

  private ofKind(kind: ValueKind, place: Place, random: Random): unknown {
    if (PRIMITIVE_KINDS.includes(kind)) return this.primitive(kind, place, random);
    const { inputs } = this;
    const { trace, runContext } = inputs;
    const { global } = runContext.realm;
    const { path, name, shape, depth = 0 } = place;
    const parts = shape && ('of' in shape || 'key' in shape) ? shape : undefined;
    switch (kind) {
      case 'literal': {
        const { literals } = runContext.hints.get(name) ?? NO_HINT;
        if (literals.length === 0) return random.pick(runContext.primitives.all);
        return random.chance(0.7) ? random.pick(literals) : random.pick(around(random.pick(literals)));
      }
      case 'bigint':
        return BigInt(random.below(3));
      case 'symbol':
        return Symbol(path);
      case 'array':
        return inputs.array(path, this.elements(place, random));
      case 'promise':
        return inputs.pending.promise(path, () => {
          if (random.chance(0.25)) throw new global.Error(path);
          return inputs.value({ path: `await ${path}`, name, depth: depth + 1, shape: parts?.of });
        });
      case 'date':
        return trace.watched(path, new global.Date(random.integer() * 500));
      case 'regexp':
        return trace.watched(path, new global.RegExp(random.pick(['a', '^\\d+$', 'b*']), random.pick(['', 'g'])));
      case 'error':
        return trace.watched(path, new global.Error(path));
      case 'map': {
        const keyAt = (index: number): unknown =>
          parts?.key ? this.element(place, `key ${index}`, parts.key) : `k${index}`;
        const entries = this.elements(place, random).map((element, index) => [keyAt(index), element] as const);
        return trace.watched(path, new global.Map(entries));
      }
      case 'set':
        return trace.watched(path, new global.Set(this.elements(place, random)));
      case 'bytes':
        return trace.watched(path, new global.Uint8Array([random.below(256), 0, random.below(256)]));
      default:
        return recordingProxy(inputs, place, random, kind === 'function');
    }
  }
}
