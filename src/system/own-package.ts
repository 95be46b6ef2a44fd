import { createRequire } from 'node:module';
import path from 'node:path';

const require = createRequire(import.meta.url);
const manifest = require.resolve('nightmend/package.json');

export const VERSION = (require(manifest) as { version: string }).version;

export function ownFile(relativePath: string): string {
  return path.join(path.dirname(manifest), relativePath);
}
