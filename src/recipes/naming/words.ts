import { readFileSync } from 'node:fs';
import wordListFile from 'word-list';

/** What programmers write and dictionaries lack. */
const JARGON =
  'acc api arg args arr async attr attrs bool buf callback cb config ctx db dest dir dom elem env err evt fn func html http id ids idx impl init int iter iterable json len max min msg num obj opts param params prev props ptr ref regex req res src str uri url util val xml'.split(
    ' ',
  );

/** Only those with one common meaning: `res` may be a result or a response. */
const ABBREVIATIONS = new Map(
  Object.entries({
    arr: 'list',
    buf: 'buffer',
    cb: 'callback',
    ctx: 'context',
    el: 'element',
    elem: 'element',
    err: 'error',
    ev: 'event',
    evt: 'event',
    idx: 'index',
    len: 'length',
    msg: 'message',
    num: 'number',
    obj: 'object',
    opts: 'options',
    req: 'request',
    str: 'text',
    val: 'value',
  }),
);

export function inFull(abbreviation: string): string | undefined {
  return ABBREVIATIONS.get(abbreviation);
}

let dictionary: string | undefined;

/** The words in a name or a text, in lower case. */
export function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());
}

export function isWord(word: string): boolean {
  dictionary ??= `\n${readFileSync(wordListFile, 'utf8')}\n${JARGON.join('\n')}\n`;
  return dictionary.includes(`\n${word}\n`);
}

/** `flattened` for `flatten`, if there is such a word. */
export function participleOf(verb: string): string | undefined {
  const forms = verb.endsWith('e') ? [`${verb}d`] : [`${verb}ed`, `${verb}${verb.at(-1)}ed`, verb.replace(/y$/, 'ied')];
  return verb === 'bind' ? 'bound' : forms.find((form) => form !== verb && isWord(form));
}
