import { groupBy } from '../system/lists.js';

const NUMBER = new Intl.NumberFormat('en');

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${NUMBER.format(number)} ${number === 1 ? noun : plural}`;
}

/** Such as "19 by ESLint, 4 by the model", commonest first. */
export function tally<Item>(items: Item[], labelOf: (item: Item) => string): string {
  return [...groupBy(items, labelOf)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([label, group]) => `${NUMBER.format(group.length)} ${label}`)
    .join(', ');
}

/** Without line breaks, terminal escapes or marks that turn the text around. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202A-\u202E\u2066-\u2069]+/gu, ' ').trim();
}

/** Text from a repo, a linter or a model, in a Markdown code span: there `@team`, `fixes #1` and HTML do nothing. */
export function code(text: string, longest = 300): string {
  const line = oneLine(text) || ' ';
  const characters = line.length > longest ? [...line] : [];
  const shown = characters.length > longest ? `${characters.slice(0, longest - 1).join('')}…` : line;
  const fence = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}

/** A phrase of ours with a tag or a path in it. Only plain words and numbers stay outside code spans. */
export function phrase(text: string): string {
  return oneLine(text).replace(/\S+/g, (word) => (/^\(?([a-z]{1,7}|[\d,]+)[,)]?$/.test(word) ? word : code(word)));
}

/** A function's id, without the count that tells it from others of its name. */
export function functionName(id: string, longest: number): string {
  return code(id.replace(/~\d+(?=\/|$)/g, ''), longest);
}

export function place(file: string, line: number, url: string | undefined): string {
  const text = code(`${file}:${line}`);
  return url ? `[${text}](${url})` : text;
}

/** JSON in which nothing mentions a person, closes an issue, skips CI or ends an HTML comment. */
export function inertJson(value: unknown): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/"(?:[^"\\]|\\.)*"/g, (text) =>
    text.replace(/[@#<>[\] :!\u0080-\uffff]|(?<=-)-|(?<=gh)-/gi, escape),
  );
}
