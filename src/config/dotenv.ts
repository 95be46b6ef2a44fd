import { parse } from 'dotenv';
import { closest, distance } from 'fastest-levenshtein';
import { UsageError } from '../system/errors.js';
import { readIfThere } from '../system/files.js';

const KNOWN = ['GITHUB_TOKEN', 'BASE_BRANCH', 'COMPLEXITY_THRESHOLD', 'MCP_ENDPOINT'];

/** Reads `.env`. `named` are the variables that the config names. No message repeats a value, since it may be a token. */
export function readDotenv(file: string, named: string[]): { values: Record<string, string>; warnings: string[] } {
  const text = readIfThere(file) ?? '';
  const wrong = (what: string, remedy: string): UsageError => new UsageError('bad-env', `${file} ${what}.`, remedy);
  if (text.includes('\0')) throw wrong('is not UTF-8 text', 'Save it as UTF-8.');
  const unread = text
    .split(/\r\n|\r|\n/)
    .findIndex((line) => !/^\s*(#|$)/.test(line) && Object.keys(parse(line)).length === 0);
  if (unread >= 0)
    throw wrong(`has no NAME=value on line ${unread + 1}`, 'Write it as GITHUB_TOKEN=…, or start the line with #.');

  const values = parse(text);
  const known = [...KNOWN, ...named];
  const warnings: string[] = [];
  for (const [key, value] of Object.entries(values)) {
    if (known.includes(key) && /[“”‘’]/.test(value)) throw wrong(`has curly quotes in ${key}`, 'Remove the quotes.');
    if (known.includes(key)) continue;
    const nearest = closest(key.toUpperCase(), known);
    // A token of a repo that is no longer swept must not stop the night, but a slip of the finger must not go unnoticed.
    if (distance(key.toUpperCase(), nearest) <= 2 && !(nearest in values))
      throw wrong(`has the unknown key ${key}`, `Did you mean ${nearest}?`);
    warnings.push(`${file} has the unknown key ${key}. Did you mean ${nearest}?`);
  }
  return { values, warnings };
}
