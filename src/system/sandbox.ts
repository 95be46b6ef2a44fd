import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { RunError } from './errors.js';
import { isInside } from './files.js';
import { sandboxExec, type Confinement } from './macos-profile.js';
import { ownFile } from './own-package.js';
import { probeSandbox } from './sandbox-probe.js';

/** What a confined process may touch, beside the system's own folders, which it may read. */
export interface Access {
  writable?: string[];
  readable?: string[];
  network?: boolean;
  /** It may listen, and connect to this machine. bubblewrap gives every process a loopback of its own anyway. */
  loopback?: boolean;
}

/** Turns a command into one that runs confined. */
export type Confine = (argv: string[]) => string[];

// Where people keep their files, and where programs keep their sockets.
const PRIVATE_FOLDERS = [
  '/home',
  '/root',
  '/Users',
  '/Volumes',
  '/mnt',
  '/media',
  '/run',
  '/tmp',
  '/var/tmp',
  '/var/folders',
];

/** On Linux, every other folder at the top is hidden: a read-only mount would not keep code from a daemon's socket. */
const SYSTEM_FOLDERS = /^(s?bin|lib\w*|usr|etc|opt|nix|gnu|snap|dev|proc|sys)$/;

function foldersBesideSystem(): string[] {
  if (process.platform !== 'linux') return [];
  const others = readdirSync('/', { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !SYSTEM_FOLDERS.test(entry.name),
  );
  return [...others.map(({ name }) => `/${name}`), '/nix/var/nix/daemon-socket', '/usr/local/var'];
}

function real(places: (string | undefined)[]): string[] {
  return [
    ...new Set(
      places.flatMap((place) =>
        place && path.isAbsolute(place) && existsSync(place) ? realpathSync.native(place) : [],
      ),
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

function bubblewrap({ hidden, mounts, network }: Confinement): string[] {
  const outermost = hidden.filter((folder) => !hidden.some((other) => other !== folder && isInside(other, folder)));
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
    ...mounts.flatMap(({ place, isWritable }) => [isWritable ? '--bind' : '--ro-bind', place, place]),
    ...['--dir', '/tmp/home', '--setenv', 'HOME', '/tmp/home', '--setenv', 'TMPDIR', '/tmp'],
    ...['CONFIG', 'CACHE', 'DATA', 'STATE'].flatMap((kind) => ['--unsetenv', `XDG_${kind}_HOME`]),
    '--',
  ];
}

let scratchRoot: string | undefined;

/** macOS has no private `/tmp`. These folders are in the shared one because a socket's path may have only 104 bytes. */
function newScratchFolder(): string {
  if (!scratchRoot) {
    const root = (scratchRoot = realpathSync(mkdtempSync('/tmp/nightmend-')));
    process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  }
  // macOS clears out what has lain there for three days, and an editor's server lives longer.
  mkdirSync(scratchRoot, { recursive: true, mode: 0o700 });
  return mkdtempSync(`${scratchRoot}/`);
}

export const HOW_TO_GET_A_SANDBOX =
  process.platform === 'darwin'
    ? 'macOS cannot start one sandbox inside another, so run nightmend outside any other. See docs/trust.md.'
    : 'On Linux, install bubblewrap (`apt install bubblewrap`); Ubuntu 24.04 also needs the AppArmor profile in docs/trust.md.';

/** A night opens its sandbox several times. One that has passed the probe is not probed again. */
const probed = new Map<string, Sandbox>();

/** Keeps the repo's code and the model's code from the home folder, nightmend's own files and the network. */
export class Sandbox {
  private constructor(
    private readonly hidden: string[],
    /** Why code runs without a sandbox, if it does. */
    readonly missing?: string,
    /** What the probe found that confined code cannot do, though it should. */
    readonly warning?: string,
  ) {}

  /** `secretPlaces` are hidden wherever they are. Throws where no sandbox works, unless the run `isAttended` and may do without. */
  static open(setting: 'auto' | 'required' | 'off', secretPlaces: (string | undefined)[], isAttended = false): Sandbox {
    if (setting === 'off') return new Sandbox([], '"sandbox" is "off"');
    const hidden = real([
      ...PRIVATE_FOLDERS,
      ...foldersBesideSystem(),
      os.homedir(),
      os.tmpdir(),
      process.env.XDG_RUNTIME_DIR,
      process.env.XDG_CONFIG_HOME,
      process.env.PM2_HOME,
      ...secretPlaces,
    ]).filter((folder) => folder !== '/');
    const key = JSON.stringify([hidden, process.env.PATH]);
    if (probed.has(key)) return probed.get(key)!;
    const { fault: missing, cannotListen } = probeSandbox(
      (access) => new Sandbox(hidden).confine(access),
      real([os.tmpdir(), '/tmp'])[0]!,
    );
    if (!missing) {
      const warning = 'Code in the sandbox cannot listen on a port, so tests that start a server fail there.';
      probed.set(key, new Sandbox(hidden, undefined, cannotListen ? warning : undefined));
      return probed.get(key)!;
    }
    if (setting === 'auto' && isAttended) return new Sandbox([], missing);
    throw new RunError(
      'no-sandbox',
      setting === 'required'
        ? `"sandbox" is "required", but ${missing}.`
        : `The repo's code cannot run in a sandbox, because ${missing}.`,
      `${HOW_TO_GET_A_SANDBOX} Or set "sandbox": "off" in your config, which lets that code read and write whatever you can.`,
    );
  }

  /** Why a stranger's code must not run in it, if so. On macOS it would reach this machine's own ports. */
  whyNotForStrangers(platform = process.platform): string | undefined {
    if (this.missing) return 'there is no sandbox';
    return platform === 'darwin' ? "the sandbox on macOS is not trusted with a stranger's code" : undefined;
  }

  confine({ writable = [], readable = [], network = false, loopback = false }: Access): Confine {
    if (this.missing) return (argv) => argv;
    const { hidden } = this;
    const canWrite = real(writable);
    // The rest of the system is readable as it is, and nothing may lay a whole hidden folder open again.
    const canRead = real([...toolchain(), ...readable, network ? '/etc/resolv.conf' : undefined]).filter(
      (place) =>
        [...hidden, ...canWrite].some((folder) => isInside(folder, place)) &&
        !hidden.some((folder) => isInside(place, folder)),
    );
    // A later mount covers an earlier one, so the more specific come last.
    const mounts = [
      ...canWrite.map((place) => ({ place, isWritable: true })),
      ...canRead.map((place) => ({ place, isWritable: false })),
    ].sort((a, b) => a.place.length - b.place.length);
    const confinement = { hidden, mounts, network, loopback };
    const prefix =
      process.platform === 'darwin' ? sandboxExec(confinement, newScratchFolder()) : bubblewrap(confinement);
    return (argv) => [...prefix, ...argv];
  }
}
