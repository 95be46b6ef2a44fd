import path from 'node:path';
import { shortHash } from '../system/hash.js';
import type { Checkout } from './checkout.js';

/** The name of a repo's clone, its lock and its folder of reports. */
export function repoKey({ root, origin }: Checkout): string {
  return `${path.basename(root).replace(/[^\w.-]+/g, '-')}-${shortHash([root, origin?.url], 8)}`;
}
