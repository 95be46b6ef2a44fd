import { mayBeTyped } from '../frameworks/file-types.js';
import { canonicalRule } from '../result/rule-names.js';
import type { RunError } from '../system/errors.js';
import { shortHash } from '../system/hash.js';
import { groupBy, sum } from '../system/lists.js';
import { needlessCommentCandidates } from './disable-comments.js';
import { Eslint } from './eslint/eslint.js';
import { Oxlint } from './oxlint/oxlint.js';
import type { FindingSource, LintMessage, LintOutcome, LintSite, ShownTexts } from './source.js';

/** Each returns `undefined` for a repo that does not use it. */
const SOURCES: ((site: LintSite) => FindingSource | undefined)[] = [
  (site) => new Eslint(site),
  (site) => Oxlint.open(site),
];

type Linted = Extract<LintOutcome, { kind: 'linted' }>;

/** A finding that both report counts once. */
function together(first: Linted, second: Linted): Linted {
  // They may point at different words of a line.
  const keyOf = ({ ruleId, line }: LintMessage): string => `${canonicalRule(ruleId)} ${line}`;
  const known = groupBy(first.messages, keyOf);
  return {
    kind: 'linted',
    messages: [...first.messages, ...second.messages.filter((message) => !known.get(keyOf(message))?.pop())],
    silenced: first.silenced + second.silenced,
    hiddenErrors: first.hiddenErrors + second.hiddenErrors,
    ownErrors: { ...first.ownErrors, ...second.ownErrors },
    isOnlyCounted: first.isOnlyCounted ?? second.isOnlyCounted,
    engine: `${first.engine}, ${second.engine}`,
  };
}

/** Every source of findings that a repo uses, as one. */
export class Linters {
  private readonly sources: FindingSource[];
  private readonly engines = new Set<string>();
  private shown: ShownTexts = { texts: new Map(), stamp: '' };

  /** `hide` blanks out what a message quotes from files that git ignores. */
  constructor(
    readonly site: LintSite,
    private readonly hide: (text: string) => string = String,
  ) {
    this.sources = SOURCES.flatMap((open) => open(site) ?? []);
  }

  get notes(): string[] {
    return this.sources.flatMap(({ notes }) => notes);
  }

  /** The programs that have linted a file so far, with their versions. */
  get description(): string | undefined {
    return [...this.engines].sort().join(', ') || undefined;
  }

  get broken(): RunError | undefined {
    return this.sources.find(({ broken }) => broken)?.broken;
  }

  get toolFailures(): number {
    return sum(this.sources.map(({ toolFailures }) => toolFailures));
  }

  remembers(file: string, isSent: boolean): boolean {
    return this.sources.some((source) => source.remembers(file, isSent));
  }

  /** Has typed rules see these texts in place of those on disk, and no others. */
  showFiles(given: Record<string, string>): void {
    const texts = new Map(Object.entries(given).filter(([file]) => mayBeTyped(file)));
    let stamp: string | undefined;
    this.shown = {
      texts,
      get stamp() {
        return (stamp ??= texts.size > 0 ? shortHash([...texts].sort(), 32) : '');
      },
    };
  }

  async lint(file: string, text: string, isOnlyCounted = false): Promise<LintOutcome> {
    const outcomes = await Promise.all(
      this.sources.map((source) => source.lint(file, text, this.shown, isOnlyCounted)),
    );
    const failure = outcomes.find((outcome) => outcome.kind === 'failed');
    if (failure) return { kind: 'failed', why: this.hide(failure.why) };
    const linted = outcomes.filter((outcome) => outcome.kind === 'linted');
    if (linted.length === 0) return { kind: 'ignored' };
    for (const { engine } of linted) this.engines.add(engine);
    const all = linted.reduce(together);
    const messages = all.messages.map((each) => ({ ...each, message: this.hide(each.message) }));
    return { ...all, messages: [...messages, ...needlessCommentCandidates(text, messages)] };
  }

  /** Has the answer ready for a later `lint`. Typed rules would keep the text in place of the file's, so it is not for them. */
  lintAhead(file: string, text: string): void {
    if (this.site.lintCache && !this.sources.some(({ isTyped }) => isTyped))
      this.lint(file, text).catch(() => undefined);
  }

  async ignores(file: string): Promise<boolean> {
    return (await Promise.all(this.sources.map((source) => source.ignores(file)))).every(Boolean);
  }

  async close(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.close()));
  }
}
