import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { readIfThere } from '../system/files.js';
import { SEEN } from './lint-cache.js';

/** The repo's own files that this process has loaded as code. Only the debugger lists ES modules. */
export function loadedFiles(root: string): string[] {
  const places = Object.keys(createRequire(import.meta.url).cache);
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }) =>
    places.push(url.startsWith('file:') ? fileURLToPath(url) : url),
  );
  session.post('Debugger.enable');
  session.disconnect();
  const own = places.filter((place) => place.startsWith(`${root}/`) && !place.includes('/node_modules/'));
  // Nothing lists the JSON files that an ES module imports.
  const importsJson = own.some((place) => /\btype['"]?\s*:\s*['"]json['"]/.test(readIfThere(place) ?? ''));
  return [
    ...new Set(own.map((place) => path.relative(root, place))),
    ...(importsJson ? [`${SEEN.contentsEndingIn}.json`] : []),
  ];
}
