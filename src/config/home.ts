import os from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';

export interface Home {
  /** Holds `config.json` and `.env`. */
  config: string;
  clones: string;
  cache: string;
  reports: string;
}

export function expandPath(given: string, relativeTo: string): string {
  return path.resolve(
    relativeTo,
    given.replace(/^~(?=$|\/)/, () => os.homedir()),
  );
}

export function findHome(env: NodeJS.ProcessEnv): Home {
  const root = env.NIGHTMEND_HOME ? expandPath(env.NIGHTMEND_HOME, '.') : undefined;
  const usual = envPaths('nightmend', { suffix: '' });
  return {
    config: root ?? usual.config,
    clones: path.join(root ?? usual.cache, 'clones'),
    cache: path.join(root ?? usual.cache, 'cache'),
    reports: path.join(root ?? usual.log, 'reports'),
  };
}
