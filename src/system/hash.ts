import { createHash } from 'node:crypto';

/** Finding ids and commit trailers store this hash, so its input encoding must never change. */
export function shortHash(parts: unknown, length = 12): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, length);
}
