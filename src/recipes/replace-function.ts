import type { Edit } from '../syntax/edits.js';
import { lineEndAt } from '../syntax/file-style.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { indentAt } from '../syntax/lines.js';
import type { Source } from '../syntax/source.js';

/** A function as the model reads it, at the left margin unless a template's own lines would move too. */
export function showFunction(source: Source, fn: MeasuredFunction): string {
  const text = source.slice(fn.whole).replaceAll('\r\n', '\n');
  return hasTemplateLines(text) ? text : text.replaceAll(`\n${indentAt(source.text, fn.whole.start)}`, '\n');
}

function hasTemplateLines(code: string): boolean {
  return code
    .replace(/^\s*(\/\/|\*).*$/gm, '')
    .split('`')
    .some((piece, index) => index % 2 === 1 && piece.includes('\n'));
}

/** Puts the model's code in the function's place, at its indentation and with its line ends. */
export function replaceFunction(source: Source, fn: MeasuredFunction, code: string): Edit[] {
  const old = source.slice(fn.whole);
  // `export` and a closing semicolon stand outside the function, but models like to repeat them.
  let text = code
    .replaceAll('\r\n', '\n')
    .trim()
    .replace(/^export\s+(default\s+)?/, '')
    .replace(/;$/, '');
  if (!hasTemplateLines(text)) {
    const margin = (of: string): string => /\n([ \t]*)[^\n]*$/.exec(of)?.[1] ?? '';
    const has = /\n[ \t]*[})\]][^\n]*$/.test(text) ? margin(text) : '';
    const wants = /\n[ \t]*[})\]][^\n]*$/.test(old) ? margin(old) : indentAt(source.text, fn.whole.start);
    text = text.replace(new RegExp(`\n${has}(?=[^\n]*\\S)`, 'g'), `\n${wants}`);
  }
  return [{ ...fn.whole, text: text.replaceAll('\n', lineEndAt(source.text, fn.start)) }];
}
