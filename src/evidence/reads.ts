/**
 * The reads of outside data since the last call or write. A getter can tell which there are and in what order:
 * `el.offsetHeight` forces a layout, and `state.count` subscribes an effect. Reading the same again adds nothing.
 */
export class Reads {
  /** By access path, with the name of the value that was read. */
  private readonly recent = new Map<string, string>();
  /** In `a.b.c`, the read of `c` implies that of `b`. */
  private readonly passed = new Set<string>();
  /** Two ways to walk a list read its elements differently, so it counts only that a call looked into it. */
  private readonly lists = new Set<string>();

  add(path: string, valueName = path): void {
    if (!this.recent.has(path)) this.recent.set(path, valueName);
  }

  passThrough(owner: string): void {
    this.passed.add(owner);
  }

  lookInto(list: string): void {
    this.lists.add(list);
  }

  flush(events: string[]): void {
    if (this.recent.size + this.passed.size === 0) return;
    for (const [path, valueName] of this.recent) if (!this.passed.has(valueName)) events.push(`reads ${path}`);
    this.recent.clear();
    this.passed.clear();
  }

  end(events: string[]): void {
    this.flush(events);
    for (const list of [...this.lists].sort()) events.push(`reads from ${list}`);
    this.lists.clear();
  }
}
