import os from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';

export interface Home {
  /** Holds `config.json` and `.env`. */
  config: string;
  clones: string;
  cache: string;
  reports: string;
  logs: string;
  /** The schedule and the history of runs. */
  state: string;
  models: string;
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
    logs: path.join(root ?? usual.log, 'logs'),
    state: path.join(root ?? usual.data, 'state'),
    models: path.join(root ?? usual.data, 'models'),
  };
}
