import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { mask } from './secrets.js';

export function readIfThere(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** A reader sees the old content or the new, even if this process is killed halfway. */
export async function writeWhole(file: string, content: string | Buffer): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  const partial = `${file}.${process.pid}.partial`;
  await writeFile(partial, content);
  await rename(partial, file);
}

export type Log = (entry: Record<string, unknown>) => void;

/** One JSON object a line, with secrets masked. The file appears with its first entry. */
export function jsonLinesLog(file: string): Log {
  return (entry) => {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${mask(JSON.stringify({ version: 1, time: new Date().toISOString(), ...entry }))}\n`);
  };
}
