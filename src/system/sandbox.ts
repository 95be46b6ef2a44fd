import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { RunError } from './errors.js';
import { isInside } from './files.js';
import { ownFile } from './own-package.js';
import { timeAllowed } from './time-limit.js';

/** What a confined process may touch, beside the system's own folders, which it may read. */
export interface Access {
  writable?: string[];
  readable?: string[];
  network?: boolean;
}

/** Turns a command into one that runs confined. */
export type Confine = (argv: string[]) => string[];

type Paths = Record<'hidden' | 'readable' | 'writable', string[]> & { network: boolean };

// Where people keep their files, and where programs keep their sockets.
const PRIVATE_FOLDERS = ['/home', '/root', '/Users', '/Volumes', '/mnt', '/media', '/run', '/tmp', '/var/tmp'];

function real(places: (string | undefined)[]): string[] {
  return [
    ...new Set(
      places.flatMap((place) => (place && path.isAbsolute(place) && existsSync(place) ? realpathSync(place) : [])),
    ),
  ];
}

/** The outermost `node_modules` around a package, which its own dependencies are found in. */
export function packageHome(file: string): string {
  return /^.*?\/node_modules(?=\/|$)/.exec(file)?.[0] ?? file;
}

/** Node, the commands on PATH, certificates and nightmend itself. Any of them may live in the home folder. */
function toolchain(): string[] {
  const { PATH = '', NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = process.env;
  const commands = PATH.split(path.delimiter);
  const packageTools = real(
    commands.flatMap((folder) => ['npm', 'pnpm', 'yarn'].map((tool) => path.join(folder, tool))),
  );
  const node = ['..', '../../lib', '../../include'].map((folder) => path.resolve(process.execPath, folder));
  const own = ['dist', 'package.json', 'node_modules'].map((file) => packageHome(ownFile(file)));
  return [
    ...commands,
    ...packageTools.map(packageHome),
    ...node,
    ...own,
    NODE_EXTRA_CA_CERTS ?? '',
    SSL_CERT_FILE ?? '',
  ];
}

function bubblewrap({ hidden, readable, writable, network }: Paths): string[] {
  const outermost = hidden.filter((folder) => !hidden.some((other) => other !== folder && isInside(other, folder)));
  // A later mount covers an earlier one, so the more specific come last.
  const mounts = [...writable.map((place) => ['--bind', place]), ...readable.map((place) => ['--ro-bind', place])].sort(
    (a, b) => a[1]!.length - b[1]!.length,
  );
  return [
    ...[
      'bwrap',
      '--unshare-all',
      ...(network ? ['--share-net'] : []),
      '--die-with-parent',
      '--new-session',
      '--cap-drop',
      'ALL',
    ],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...outermost.flatMap((folder) => ['--tmpfs', folder]),
    ...mounts.flatMap(([how, place]) => [how!, place!, place!]),
    ...['--dir', '/tmp/home', '--setenv', 'HOME', '/tmp/home', '--setenv', 'TMPDIR', '/tmp'],
    ...['CONFIG', 'CACHE', 'DATA', 'STATE'].flatMap((kind) => ['--unsetenv', `XDG_${kind}_HOME`]),
    '--',
  ];
}

/** Untested: no Mac was at hand. In a profile, the last rule that matches wins. */
function sandboxExec({ hidden, readable, writable, network }: Paths): string[] {
  const scratch = realpathSync(os.tmpdir());
  const rule = (action: string, places: string[]): string[] =>
    places.map((place) => `(${action} (subpath ${JSON.stringify(place)}))`);
  const profile = [
    '(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny mach-lookup (global-name "com.apple.SecurityServer"))',
    network ? '' : '(deny network*)',
    ...rule('allow file-write*', ['/dev', scratch]),
    ...rule(
      'deny file-read-data file-write*',
      hidden.filter((folder) => folder !== scratch),
    ),
    ...rule('allow file-read-data file-write*', writable),
    ...rule('allow file-read-data', readable),
    ...rule('deny file-write*', readable),
  ];
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), '/usr/bin/env', `HOME=${scratch}`];
}

export const HOW_TO_GET_A_SANDBOX =
  'On Linux, install bubblewrap (`apt install bubblewrap`); Ubuntu 24.04 and later also need an AppArmor profile for it.';

/** Keeps the repo's code and the model's code from the home folder, nightmend's own files and the network. */
export class Sandbox {
  private constructor(
    private readonly hidden: string[],
    /** Why code runs unconfined, if it does. */
    readonly missing?: string,
  ) {}

  /** `secretPlaces` are hidden wherever they are. */
  static open(setting: 'auto' | 'required' | 'off', secretPlaces: (string | undefined)[]): Sandbox {
    if (setting === 'off') return new Sandbox([], '"sandbox" is "off"');
    const hidden = real([
      ...PRIVATE_FOLDERS,
      os.homedir(),
      os.tmpdir(),
      process.env.XDG_RUNTIME_DIR,
      process.env.XDG_CONFIG_HOME,
      process.env.PM2_HOME,
      ...secretPlaces,
    ]);
    const sandbox = new Sandbox(hidden.filter((folder) => folder !== '/'));
    const [command, ...args] = sandbox.confine({})([process.execPath, '--version']);
    const { status, error, stderr } = spawnSync(command!, args, {
      cwd: '/',
      encoding: 'utf8',
      timeout: timeAllowed(60_000),
      killSignal: 'SIGKILL',
      env: { PATH: process.env.PATH },
    });
    if (status === 0) return sandbox;
    const missing =
      (error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT'
        ? `${command} hangs`
        : error
          ? `${command} is not installed`
          : `${command} does not work here (${stderr.trim().split('\n')[0]})`;
    if (setting === 'required')
      throw new RunError('no-sandbox', `"sandbox" is "required", but ${missing}.`, HOW_TO_GET_A_SANDBOX);
    return new Sandbox([], missing);
  }

  confine({ writable = [], readable = [], network = false }: Access): Confine {
    if (this.missing) return (argv) => argv;
    const { hidden } = this;
    const canWrite = real(writable);
    // The rest of the system is readable as it is, and nothing may lay a whole hidden folder open again.
    const canRead = real([...toolchain(), ...readable, network ? '/etc/resolv.conf' : undefined]).filter(
      (place) =>
        [...hidden, ...canWrite].some((folder) => isInside(folder, place)) &&
        !hidden.some((folder) => isInside(place, folder)),
    );
    const prefix = (process.platform === 'darwin' ? sandboxExec : bubblewrap)({
      hidden,
      readable: canRead,
      writable: canWrite,
      network,
    });
    return (argv) => [...prefix, ...argv];
  }
}
