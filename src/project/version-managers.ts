import { existsSync, readdirSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import rcompare from 'semver/functions/rcompare.js';
import valid from 'semver/functions/valid.js';
import { isInside } from '../system/files.js';

/** One version of a program that a version manager has installed. */
export interface InstalledVersion {
  version: string;
  program: string;
  /** Holds the program and all that it loads. */
  folder: string;
}

/** A scheduled run has no shell profile, so each manager's default folder counts where its variable is not set. */
function managerHomes(): Record<'nvm' | 'volta' | 'mise' | 'asdf', string> & { fnm: string[] } {
  const { NVM_DIR, FNM_DIR, VOLTA_HOME, MISE_DATA_DIR, ASDF_DATA_DIR, XDG_DATA_HOME } = process.env;
  const home = os.homedir();
  const data = XDG_DATA_HOME ?? `${home}/.local/share`;
  return {
    nvm: NVM_DIR ?? `${home}/.nvm`,
    fnm: FNM_DIR ? [FNM_DIR] : [`${data}/fnm`, `${home}/.fnm`, `${home}/Library/Application Support/fnm`],
    volta: VOLTA_HOME ?? `${home}/.volta`,
    mise: MISE_DATA_DIR ?? `${data}/mise`,
    asdf: ASDF_DATA_DIR ?? `${home}/.asdf`,
  };
}

/** The versions of Node or a package manager that nvm, fnm, Volta, mise and asdf hold, newest first. */
export function managedVersions(name: string): InstalledVersion[] {
  const { nvm, fnm, volta, mise, asdf } = managerHomes();
  const lists = [
    ...(name === 'node' ? [`${nvm}/versions/node`, ...fnm.map((home) => `${home}/node-versions`)] : []),
    `${volta}/tools/image/${name}`,
    `${mise}/installs/${name}`,
    `${asdf}/installs/${name === 'node' ? 'nodejs' : name}`,
  ];
  const found = lists.filter(existsSync).flatMap((list) =>
    readdirSync(list).flatMap((entry) => {
      const [version, folder] = [valid(entry), path.join(list, entry)];
      const program = ['bin', 'installation/bin', '.'].map((bin) => path.join(folder, bin, name)).find(existsSync);
      if (!version || !program) return [];
      // The folder may be a link, which leads nowhere in the sandbox.
      return { version, folder, program: path.join(realpathSync(path.dirname(program)), name) };
    }),
  );
  // `volta install pnpm` treats it as any other global package, of which there is one version.
  const folder = `${volta}/tools/image/packages/${name}`;
  const global = { version: '0.0.0', program: `${folder}/bin/${name}`, folder };
  return [...found, ...(existsSync(global.program) ? [global] : [])].sort((a, b) => rcompare(a.version, b.version));
}

/** A shim asks its manager which version to start, and the manager's files are hidden in the sandbox. */
export function holdsShims(folder: string): boolean {
  const { volta, mise, asdf } = managerHomes();
  return (
    [`${volta}/bin`, `${mise}/shims`, `${asdf}/shims`].some((shims) => isInside(shims, folder)) ||
    /\/(\.volta\/bin|(mise|\.asdf)\/shims)\/?$/.test(folder)
  );
}
