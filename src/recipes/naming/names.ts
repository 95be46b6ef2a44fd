import globals from 'globals';
import type { MeasuredFunction } from '../../syntax/functions.js';
import { namesInScope, variablesIn } from '../../syntax/scope.js';
import { Source, tryParse } from '../../syntax/source.js';
import { isWord, wordsIn } from './words.js';

const PLACEHOLDER =
  /^_*(new_?(name|var(iable)?|param(eter)?|value)?|te?mp|foo|bar|baz|copy|renamed|(my|some|unused|local)?_?(var(iable)?|param(eter)?))\d*$/i;
/** Words about the task, which a small model borrows from its prompt. */
const ABOUT_THE_TASK = ['unused', 'shadow', 'shadowed', 'reassign', 'reassigned', 'eslint', 'finding'];

/** These say where a variable stands, and not what it holds. */
const ABOUT_PLACE = /^(inner|outer|local|nested|scoped|current|new|my|the|this|te?mp|var|variable)$/;
const SAYS_NOTHING_OF_A_TYPE =
  /^(.|my|new|the|some|any|unknown|type|interface|parameter|object|generic|name|pascal|case|foo|bar|string|number|boolean)$/;

const ACTIONS = ['get', 'create', 'make', 'fetch', 'compute', 'calculate', 'find', 'handle'];

const isSnakeCase = (name: string): boolean => /[a-z]_[a-z]/.test(name);
const isCamelCase = (name: string): boolean => /^_*[a-z][a-z\d]*[A-Z]/.test(name);

/** Whether most of the file's variables of several words are in snake_case. */
export function usesSnakeCase(source: Source): boolean {
  const names = source.scopes.scopes.flatMap(({ variables }) => variables.map(({ name }) => name));
  return names.filter(isSnakeCase).length > names.filter(isCamelCase).length;
}

function holdsData(source: Source, fn: MeasuredFunction, name: string): boolean {
  return variablesIn(source, fn)
    .flatMap((variable) => (variable.name === name ? variable.defs : []))
    .some(
      ({ node }) =>
        node.type === 'VariableDeclarator' && /^(Array|Object|New)Expression$|Literal$/.test(node.init?.type ?? ''),
    );
}

/** Whether a new name is only the old one with a word such as `inner`. It will do where no better is found. */
export function isVague(oldName: string, name: string): boolean {
  const oldWords = wordsIn(oldName);
  const added = wordsIn(name).filter((word) => !oldWords.includes(word));
  return added.length > 0 && added.every((word) => ABOUT_PLACE.test(word));
}

function oddWordIn(source: Source, words: string[]): string | undefined {
  const known = new Set(wordsIn(source.text));
  const odd = words.find((word) => word.length > 1 && !known.has(word) && !isWord(word));
  return odd && `has "${odd}", which is not a word`;
}

/** Why a reviewer would not keep the name of a new type. */
export function problemWithTypeName(source: Source, name: string): string | undefined {
  if (!/^[A-Z][A-Za-z\d]*$/.test(name)) return 'is not a name in PascalCase';
  if (name.length > 30) return 'is longer than 30 characters';
  const words = wordsIn(name);
  if (/.(Interface|Object)$/.test(name)) return 'ends in a word that says nothing';
  if (words.every((word) => SAYS_NOTHING_OF_A_TYPE.test(word))) return 'says nothing about the value';
  return oddWordIn(source, words);
}

/** Why a reviewer would not keep a name. */
export function problemWithName(
  source: Source,
  fn: MeasuredFunction,
  oldName: string,
  name: string,
): string | undefined {
  const isIdentifier =
    /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) &&
    tryParse('name.mjs', `export let ${name};`) instanceof Source;
  if (!isIdentifier) return 'is not a valid variable name';
  if (namesInScope(source, fn).has(name) || name in globals.builtin) return 'is already in use here';
  const [words, oldWords] = [wordsIn(name), wordsIn(oldName)];
  const isAboutTheTask = words.some((word) => ABOUT_THE_TASK.includes(word) && !oldWords.includes(word));
  if (PLACEHOLDER.test(name) || isAboutTheTask || words.join() === oldWords.join())
    return 'says nothing about the value';
  if (ACTIONS.includes(words[0]!) && words[0] !== oldWords[0] && holdsData(source, fn, oldName))
    return 'sounds like a function, but the variable holds data';
  if (name.length > 30) return 'is longer than 30 characters';
  if (/^\p{Lu}/u.test(name) !== /^\p{Lu}/u.test(oldName)) return `does not start in the same letter case as ${oldName}`;
  if (name.startsWith('_') && !oldName.startsWith('_'))
    return 'starts with an underscore, which marks a name as unused';
  if (usesSnakeCase(source) ? isCamelCase(name) : isSnakeCase(name))
    return `is not in ${usesSnakeCase(source) ? 'snake_case' : 'camelCase'} like the names around it`;
  return oddWordIn(source, words);
}
