import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { hasUndecodableName } from '../system/files.js';
import { whyLeftAlone, type Attributes } from './left-alone.js';

export const MAX_FILE_BYTES = 1_000_000;

/** The file's text if it can be read, and why it may not be edited. */
export function readSource(root: string, file: string, attributes?: Attributes): { whole?: string; why?: string } {
  if (hasUndecodableName(root, file)) return { why: 'its name is not UTF-8' };
  const stats = lstatSync(path.join(root, file));
  if (!stats.isFile()) return { why: 'it is a symbolic link' };
  if (stats.size > MAX_FILE_BYTES) return { why: `it is over ${MAX_FILE_BYTES / 1e6} MB` };
  const bytes = readFileSync(path.join(root, file));
  const whole = bytes.toString();
  const why = whyLeftAlone(file, whole, attributes) ?? (isUtf8(bytes) ? undefined : 'it is not UTF-8');
  return { whole, why };
}
