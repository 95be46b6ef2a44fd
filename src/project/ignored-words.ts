import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import wordListFile from 'word-list';

const WORD = /[\p{L}\p{N}_$]+/gu;
const QUOTED = /'([^'\n]{1,500})'|"([^"\n]{1,500})"/g;
const WORD_OR_QUOTED = new RegExp(`${QUOTED.source}|${WORD.source}`, 'gu');
const COMMENT = /^\s*(\/\/|\/?\*).*$/gm;
/** Words of TypeScript and of its messages that no dictionary has. */
const OF_THE_LANGUAGE = /^(.{1,3}|readonly|typeof|keyof|bigint|boolean|const|async|enum|namespace|Readonly\w*)$/;
const MAX_BYTES = 20_000_000;

function textsOf(root: string, files: string[]): string[] {
  return files.flatMap((file) => {
    const stats = lstatSync(path.join(root, file), { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(path.join(root, file)) : undefined;
    return bytes && !bytes.includes(0) ? bytes.toString() : [];
  });
}

/** A text's words, and the contents of its strings with a quote before them. */
function* tokensOf(text: string): Iterable<string> {
  yield* text.match(WORD) ?? [];
  for (const [, single, double] of text.matchAll(QUOTED)) yield `'${single ?? double}`;
}

/**
 * The strings and names that files which git ignores hold, and no tracked file does. The compiler, typed rules and the
 * checks read such files, and what they say of them would otherwise reach a commit, a pull request or a cloud model.
 */
export class IgnoredWords {
  private known: Set<string> | undefined;

  constructor(
    private readonly files: { ignored: [root: string, files: string[]]; tracked: [root: string, files: string[]] },
  ) {}

  private get tokens(): Set<string> {
    if (this.known) return this.known;
    const tokens = new Set<string>();
    const english = new Set(readFileSync(wordListFile, 'utf8').split('\n'));
    for (const text of textsOf(...this.files.ignored))
      for (const token of tokensOf(text.replace(COMMENT, '')))
        if (token.startsWith("'") || !(OF_THE_LANGUAGE.test(token) || english.has(token.toLowerCase())))
          tokens.add(token);
    const [root, tracked] = this.files.tracked;
    for (const file of tokens.size > 0 ? tracked : [])
      for (const text of [file, ...textsOf(root, [file])]) for (const token of tokensOf(text)) tokens.delete(token);
    // The messages of TypeScript quote its own types.
    for (const type of [
      'any',
      'unknown',
      'never',
      'string',
      'number',
      'boolean',
      'null',
      'undefined',
      'object',
      'void',
    ])
      tokens.delete(`'${type}`);
    return (this.known = tokens);
  }

  /** The text with `***` in their place. */
  hide = (text: string): string =>
    text.replace(WORD_OR_QUOTED, (token, single?: string, double?: string) => {
      const inner = single ?? double;
      if (inner === undefined) return this.tokens.has(token) ? '***' : token;
      return token[0] + (this.tokens.has(`'${inner}`) ? '***' : this.hide(inner)) + token[0];
    });
}
