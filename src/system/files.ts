import {
  appendFileSync,
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { mask } from './secrets.js';

export function isInside(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.replace(/\/?$/, '/'));
}

/** The folders around a path within a repo, innermost first. The last is `.`. */
export function foldersAbove(file: string): string[] {
  const folder = path.posix.dirname(file);
  return folder === '.' ? [folder] : [folder, ...foldersAbove(folder)];
}

export function readIfThere(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** For the owner's eyes only. A reader sees the old content or the new, even if this process is killed halfway. */
export function writeWhole(file: string, content: string | Buffer): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const partial = `${file}.${process.pid}.partial`;
  writeFileSync(partial, content, { mode: 0o600 });
  renameSync(partial, file);
}

/** git's output is decoded as UTF-8, so a name in another encoding arrives with replacement characters and opens nothing. */
export function hasUndecodableName(root: string, file: string): boolean {
  return file.includes('\uFFFD') && !lstatSync(path.join(root, file), { throwIfNoEntry: false });
}

/** A last line that a crash cut short is ended first, or it would swallow this one. */
function appendLine(file: string, line: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) rmSync(file, { recursive: true });
  const descriptor = openSync(file, 'a+');
  try {
    const last = Buffer.from('\n');
    readSync(descriptor, last, 0, 1, Math.max(fstatSync(descriptor).size - 1, 0));
    appendFileSync(descriptor, `${last.toString() === '\n' ? '' : '\n'}${line}\n`);
  } finally {
    closeSync(descriptor);
  }
}

export type Log = (entry: object) => void;

/** One JSON object a line, with secrets masked. The file appears with its first entry. */
export function jsonLinesLog(file: string): Log {
  return (entry) => {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    appendLine(file, mask(JSON.stringify({ version: 1, time: new Date().toISOString(), ...entry })));
  };
}
