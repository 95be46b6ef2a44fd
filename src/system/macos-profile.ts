import path from 'node:path';

/** A folder or file that confined code sees. A later one overrides an earlier one. */
export interface Mount {
  place: string;
  isWritable: boolean;
}

export interface Confinement {
  hidden: string[];
  mounts: Mount[];
  network: boolean;
  loopback: boolean;
}

// Not all of `kern.`: `kern.procargs2` gives away the environment of the user's other processes.
const SYSCTL_PREFIXES = [
  'hw.',
  'machdep.',
  'vm.',
  'net.routetable.',
  'sysctl.',
  'kern.os',
  'kern.max',
  'kern.proc.pid.',
  'kern.proc.pgrp.',
  'kern.tcsm_',
];
const KERNEL_FACTS = 'argmax bootargs boottime hostname ngroups secure_kernel usrstack64 version'.split(' ');
// Launch Services, Apple Events and the keychain are left out on purpose. The first two start programs unconfined.
const SERVICES = [
  'system.opendirectoryd.libinfo',
  'system.notification_center',
  'system.logger',
  'logd',
  'bsd.dirhelper',
];
const NETWORK_SERVICES = [
  'SystemConfiguration.DNSConfiguration',
  'SystemConfiguration.configd',
  'networkd',
  'trustd.agent',
];

const filters = (kind: string, values: string[]): string => values.map((value) => `(${kind} "${value}")`).join(' ');
const allowServices = (names: string[]): string =>
  `(allow mach-lookup ${filters(
    'global-name',
    names.map((name) => `com.apple.${name}`),
  )})`;

const BASE = [
  '(version 1)',
  '(deny default)',
  // The default does not cover this.
  '(deny process-info*)',
  '(allow process-exec process-fork)',
  '(allow signal (target same-sandbox))',
  '(allow process-info* (target same-sandbox))',
  `(allow sysctl-read ${filters('sysctl-name-prefix', SYSCTL_PREFIXES)})`,
  `(allow sysctl-read ${filters(
    'sysctl-name',
    KERNEL_FACTS.map((name) => `kern.${name}`),
  )})`,
  '(allow ipc-posix-sem)',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  allowServices(SERVICES),
  '(allow system-socket (socket-domain AF_UNIX))',
  '(allow file-read*)',
  `(allow file-write* file-ioctl ${filters('literal', ['/dev/null', '/dev/zero', '/dev/dtracehelper'])} (subpath "/dev/fd"))`,
];

// "localhost" does not match the IPv4 address of a dual-stack socket.
const LISTEN = '(allow network-bind network-inbound (local ip "*:*"))';
const LOOPBACK = [LISTEN, '(allow network-outbound (remote ip "localhost:*"))', allowServices(['FSEvents'])];
// Of the machine's Unix sockets only the resolver's is open, and not ssh-agent's, Docker's or PM2's.
const NETWORK = [
  LISTEN,
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder") (control-name "com.apple.netsrc"))',
  '(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))',
  allowServices(NETWORK_SERVICES),
];

function withFoldersAbove(place: string): string[] {
  return place === '/' ? [] : [place, ...withFoldersAbove(path.dirname(place))];
}

/**
 * The command that confines another on macOS, with `scratch` as its home and temporary folder. It has not run on a Mac.
 * The last rule that matches wins, but one for a single operation wins over one for a family such as `file-write*`.
 */
export function sandboxExec({ hidden, mounts, network, loopback }: Confinement, scratch: string): string[] {
  // Paths are passed as parameters, so that none can be read as a rule.
  const paths: string[] = [];
  const param = (place: string): string => {
    if (!paths.includes(place)) paths.push(place);
    return `(param "P${paths.indexOf(place)}")`;
  };
  const visible = [...mounts, { place: scratch, isWritable: true }];
  const readOnly = mounts.filter(({ isWritable }) => !isWritable).flatMap(({ place }) => withFoldersAbove(place));
  const profile = [
    ...BASE,
    // Yarn reads the rc files of every folder above the clone, and fails on any error but ENOENT.
    ...hidden.map((folder) => `(deny file-read* (with errno ENOENT) (subpath ${param(folder)}))`),
    ...visible.flatMap(({ place, isWritable }) => [
      `(allow file-read* (subpath ${param(place)}))`,
      `(${isWritable ? 'allow' : 'deny'} file-write* (subpath ${param(place)}))`,
    ]),
    // Resolving a path looks at each folder and link on the way.
    '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
    // Rules go by path, so `.git` could be written to once the clone was renamed.
    ...[...new Set([...readOnly, ...visible.map(({ place }) => place)])].map(
      (place) => `(deny file-write-unlink (literal ${param(place)}))`,
    ),
    ...visible
      .filter(({ isWritable }) => isWritable)
      .flatMap(({ place }) => [
        `(allow network-bind network-inbound (local unix-socket (subpath ${param(place)})))`,
        `(allow network-outbound (remote unix-socket (subpath ${param(place)})))`,
      ]),
    ...(network ? NETWORK : []),
    ...(loopback ? LOOPBACK : []),
  ];
  return [
    ...['/usr/bin/sandbox-exec', '-p', profile.join('\n')],
    ...paths.flatMap((place, index) => ['-D', `P${index}=${place}`]),
    '/usr/bin/env',
    ...['CONFIG', 'CACHE', 'DATA', 'STATE'].flatMap((kind) => ['-u', `XDG_${kind}_HOME`]),
    ...[`HOME=${scratch}`, `TMPDIR=${scratch}`],
  ];
}
