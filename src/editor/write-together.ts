import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { refuse, type Refusal } from '../result/reasons.js';
import { messageOf } from '../system/errors.js';
import { readIfThere } from '../system/files.js';

interface FileWrite {
  name: string;
  before: string;
  after: string;
}

/** Writes all of some files or none. It writes in place, so that links, modes and editors' watchers stay as they are. */
export function writeTogether(root: string, writes: FileWrite[]): Refusal | undefined {
  // `readIfThere` leaves out a byte order mark.
  const hasChanged = ({ name, before }: FileWrite): boolean =>
    (readIfThere(path.join(root, name)) ?? '') !== before.replace(/^\uFEFF/, '');
  const stale = writes.find(hasChanged);
  if (stale)
    return refuse(
      'unsafe-edit',
      `${stale.name} changed on disk while the edit was judged.`,
      'Call read_function, and make the edit again.',
    );
  try {
    for (const { name, after } of writes) writeFileSync(path.join(root, name), after);
    return undefined;
  } catch (error) {
    for (const { name, before } of writes.filter(hasChanged)) writeFileSync(path.join(root, name), before);
    return refuse('unsafe-edit', `A file cannot be written: ${messageOf(error)}.`, 'Make it writable, and try again.');
  }
}
