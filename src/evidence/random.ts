export function hashText(text: string, seed: number): number {
  let hash = (seed ^ 0x811c9dc5) >>> 0;
  for (let index = 0; index < text.length; index += 1) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** A small seeded generator, made by the thousand: one for every value of every run. */
export class Random {
  constructor(private state: number) {}

  integer(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (again ^ (again >>> 16)) >>> 0;
  }

  below(bound: number): number {
    return this.integer() % bound;
  }

  chance(probability: number): boolean {
    return this.integer() < probability * 2 ** 32;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }
}
