import { stripVTControlCharacters } from 'node:util';
import { surplus } from '../system/lists.js';
import { lintErrorsIn, OTHER_FAILURE } from './lint-check.js';

const TYPE_ERROR = /^.*?: TS\d+/;

const FORMATS = [
  // tsc, ngc and `astro check`
  /^(\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) error ((?:TS|NG)\d+: .*|ts\(\d+\): .*)$/gm,
  // svelte-check, for people and for machines
  /^(\S.*?):\d+:\d+\nError: (.*)$/gm,
  /^\d+ ERROR "(.*?)" \d+:\d+ "(.*)"$/gm,
];

/** A check's type errors and lint errors. Without line and column, so that an error that only moved is the same error. */
export function errorsIn(output: string): string[] {
  const plain = stripVTControlCharacters(output);
  const typeErrors = FORMATS.slice(0, /svelte-check| COMPLETED /.test(plain) ? undefined : 1).flatMap((format) =>
    Array.from(plain.matchAll(format), ([, file, error]) => `${file}: ${error!.trim()}`),
  );
  return [...typeErrors, ...lintErrorsIn(output)];
}

/** Whether these errors explain why a check is red, so that it still vouches for fixes that add none. */
export function canBeCompared(errors: string[]): boolean {
  return errors.some((error) => TYPE_ERROR.test(error)) || (errors.length > 0 && !errors.includes(OTHER_FAILURE));
}

export function newErrors(before: string[], after: string[]): string[] {
  const gist = (error: string): string => TYPE_ERROR.exec(error)?.[0] ?? error;
  // An error that was there before may now print a name or a type another way.
  const reworded = surplus(before, after).map(gist);
  const unknown = surplus(after, before);
  return surplus(unknown.map(gist), reworded).map((kind) => unknown.find((error) => gist(error) === kind)!);
}
