import { closest } from 'fastest-levenshtein';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { UsageError } from '../system/errors.js';
import { McpServerEntry, OwnerFile, ReplacementEntry, RepoEntry, SECTIONS } from './schema.js';

const REMEDY = 'Correct the file; docs/configuration.md lists every key.';

export function parseJsonc(text: string, origin: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value ?? {};
  if (text.includes('\0')) throw new UsageError('bad-config', `${origin} is not UTF-8 text.`, 'Save it as UTF-8.');
  const line = text.slice(0, first.offset).split('\n').length;
  const found = JSON.stringify(text.slice(first.offset, first.offset + Math.min(first.length, 30)));
  throw new UsageError(
    'bad-config',
    `${origin} is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}, at ${found}.`,
    'Put keys and text in straight double quotes, with commas between entries.',
  );
}

function keysAt(path: PropertyKey[]): string[] {
  const parent = String(path.at(-1));
  if (path.at(-2) === 'mcpServers') return Object.keys(McpServerEntry.shape);
  if (path.at(-2) === 'replacements') return Object.keys(ReplacementEntry.shape);
  if (path.at(-2) === 'model') return Object.keys(SECTIONS.model.shape[parent as 'strong'].unwrap().shape);
  if (Object.hasOwn(SECTIONS, parent)) return Object.keys(SECTIONS[parent as keyof typeof SECTIONS].shape);
  return Object.keys(path[0] === 'repos' ? RepoEntry.shape : OwnerFile.shape);
}

function describe(issue: z.core.$ZodIssue): string[] {
  if (issue.code !== 'unrecognized_keys')
    return [`${z.core.toDotPath(issue.path) || 'the top level'}: ${issue.message}`];
  return issue.keys.map(
    (key) =>
      `${z.core.toDotPath([...issue.path, key])}: Unknown key. Did you mean "${closest(key, keysAt(issue.path))}"?`,
  );
}

/** Reports every problem in the file at once. */
export function checkConfig<Config>(schema: z.ZodType<Config>, value: unknown, origin: string): Config {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap(describe).map((problem) => `\n  ${problem}`);
  throw new UsageError('bad-config', `${origin} has wrong settings:${problems.join('')}`, REMEDY);
}
