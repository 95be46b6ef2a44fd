import { rmSync } from 'node:fs';
import type { z } from 'zod';
import { readIfThere } from './files.js';
import { parseJson } from './json.js';

/** One of nightmend's own files, which it can do without. What cannot be read is removed, so that it can be written anew. */
export function readStoredText(file: string): string {
  try {
    return readIfThere(file) ?? '';
  } catch (error) {
    if (!['EISDIR', 'EACCES', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    rmSync(file, { recursive: true, force: true });
    return '';
  }
}

/** Nothing, if the file is missing or damaged. */
export function readStored<Content>(file: string, schema: z.ZodType<Content>): Content | undefined {
  return schema.safeParse(parseJson(readStoredText(file))).data;
}
