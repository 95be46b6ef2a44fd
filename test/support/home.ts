import { execFileSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';

/** Gives the owner this home folder until the test ends, and none of the machine's version managers or caches. */
export function useHome(home, variables = {}) {
  const places = /^(XDG_\w+|(NVM|FNM|MISE_DATA|ASDF_DATA)_DIR|(VOLTA|COREPACK|PNPM)_HOME|npm_config_\w+)$/;
  for (const name of Object.keys(process.env)) if (places.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** The one that this machine installs from. */
export function npmRegistry() {
  return execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim().replace(/\/$/, '');
}
