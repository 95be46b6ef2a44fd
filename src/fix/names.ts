import globals from 'globals';
import type { MeasuredFunction } from '../lint/functions.js';
import { namesInScope } from '../lint/scope.js';
import { Source, tryParse } from '../lint/source.js';
import { refuse, type Refusal } from '../result/reasons.js';

const PLACEHOLDER =
  /^_*(new_?(name|var(iable)?|param(eter)?|value)?|te?mp|foo|bar|baz|copy|renamed|(my|some|unused|local)?_?(var(iable)?|param(eter)?))\d*$/i;

function problemWith(source: Source, fn: MeasuredFunction, oldName: string, name: string): string | undefined {
  const isIdentifier =
    /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) &&
    tryParse('name.mjs', `export let ${name};`) instanceof Source;
  if (!isIdentifier) return 'is not a valid variable name';
  if (namesInScope(source, fn).has(name) || name in globals.builtin) return 'is already in use here';
  if (PLACEHOLDER.test(name) || name.replace(/^_+|[\d_]+$/g, '') === oldName) return 'says nothing about the value';
  if (name.length > 30) return 'is longer than 30 characters';
  if (/^\p{Lu}/u.test(name) !== /^\p{Lu}/u.test(oldName)) return `does not start in the same letter case as ${oldName}`;
  const isSnakeCase = (word: string): boolean => /[a-z]_[a-z]/.test(word);
  const usesSnakeCase = [...namesInScope(source, fn)].some(isSnakeCase);
  return isSnakeCase(name) && !usesSnakeCase ? 'is not in camelCase like the names around it' : undefined;
}

export function checkNewName(source: Source, fn: MeasuredFunction, oldName: string, name: string): Refusal | undefined {
  const problem = problemWith(source, fn, oldName, name);
  if (!problem) return undefined;
  return refuse(
    'unsafe-edit',
    `${JSON.stringify(name.slice(0, 40))} ${problem}.`,
    `Choose another name, of two words, that says what ${oldName} holds here.`,
  );
}
