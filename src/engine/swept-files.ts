import path from 'node:path';
import picomatch from 'picomatch';
import type { Settings } from '../config/settings.js';

const CODE = /\.([cm]?[jt]s|[jt]sx|vue|svelte)$/;
const NEVER = /(^|\/)node_modules\//;

/** A pattern counts from the repo's root, or from the `folder` that was named. */
export function isSweptBy({ include, exclude = [] }: Settings, folder: string): (file: string) => boolean {
  const matcher = (patterns: string[]): ((file: string) => boolean) => {
    const matches = picomatch(
      patterns.flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, '')}/**`]),
      { dot: true },
    );
    return (file) => matches(file) || (folder !== '' && matches(path.relative(folder, file)));
  };
  const [isIncluded, isExcluded] = [include ? matcher(include) : () => true, matcher(exclude)];
  return (file) => CODE.test(file) && !NEVER.test(file) && isIncluded(file) && !isExcluded(file);
}
