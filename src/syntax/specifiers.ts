import { isBuiltin } from 'node:module';

/** Under these names a bundler often finds a package from npm, so the prefix changes which module loads. */
const ALSO_ON_NPM = /^node:(buffer|events|process|punycode|string_decoder)$/;

/** One spelling for `node:path` and `path`. */
export function withoutNodePrefix(specifier: string): string {
  const bare = specifier.replace(/^node:/, '');
  return isBuiltin(bare) && !ALSO_ON_NPM.test(specifier) ? bare : specifier;
}
