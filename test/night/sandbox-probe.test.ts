import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sandboxExec } from '../../src/system/macos-profile.js';
import { probeSandbox } from '../../src/system/sandbox-probe.js';
import { Sandbox } from '../../src/system/sandbox.js';
import { scratch } from '../support/git.js';
import { hasSandbox } from '../support/sandbox.js';

const confineTo = (access) => Sandbox.open('required', []).confine(access);
const NO_LISTENING = `data:text/javascript,import net from 'net'; net.Server.prototype.listen = function () { this.emit('error', new Error('EPERM')); };`;

test.runIf(hasSandbox).for([
  ['works', confineTo, { cannotListen: false }],
  ['confines nothing', () => (argv) => argv, { fault: expect.stringContaining('read a hidden file') }],
  [
    'leaves .git open',
    (access) => confineTo({ ...access, readable: [] }),
    { fault: 'bwrap lets code write to a read-only folder' },
  ],
  [
    'allows no write',
    ({ writable }) => confineTo({ readable: writable }),
    { fault: 'bwrap keeps code from writing to its clone' },
  ],
  [
    'allows no server',
    (access) =>
      ([node, ...args]) =>
        confineTo(access)([node, '--import', NO_LISTENING, ...args]),
    { cannotListen: true },
  ],
])('the probe tells a sandbox that %s, and leaves no file', ([, sandbox, expected]) => {
  const folder = scratch();
  expect([probeSandbox(sandbox, folder), fs.readdirSync(folder)]).toEqual([expected, []]);
});

test.runIf(hasSandbox)("a fork's code may run under bubblewrap, and not on macOS or unconfined", () => {
  const sandbox = Sandbox.open('required', []);
  expect(sandbox.whyNotForStrangers('linux')).toBeUndefined();
  expect(sandbox.whyNotForStrangers('darwin')).toContain('macOS');
  expect(Sandbox.open('off', []).whyNotForStrangers('linux')).toBe('there is no sandbox');
});

// These read the profile's text. Only a Mac can tell what its kernel makes of it.
const CLONE = '/Users/me/Library/Caches/a") (allow default';
function macProfile(access = {}) {
  const mounts = [
    { place: CLONE, isWritable: false },
    { place: `${CLONE}/node_modules`, isWritable: true },
  ];
  const argv = sandboxExec(
    { hidden: ['/Users'], mounts, network: false, loopback: false, ...access },
    '/private/tmp/s',
  );
  const params = Object.fromEntries(argv.filter((_, index) => argv[index - 1] === '-D').map((pair) => pair.split('=')));
  const rules = argv[2].split('\n').map((rule) => rule.replace(/\(param "(\w+)"\)/g, (_, name) => params[name]));
  return { argv, text: argv[2], rules };
}

test('the macOS profile denies by default, holds no path, and lets the more specific folder win', () => {
  const { argv, text, rules } = macProfile({ network: true, loopback: true });
  expect(rules[1]).toBe('(deny default)');
  expect(text).not.toMatch(/allow default|Users|lsopen|launchservices|appleevent|SecurityServer|allow network\*/i);
  expect(text.split('\n').filter((rule) => rule.split('(').length !== rule.split(')').length)).toEqual([]);
  expect(rules.filter((rule) => /^\(\w+ file-(read|write)\* .*\(subpath \/Users/.test(rule))).toEqual([
    '(deny file-read* (with errno ENOENT) (subpath /Users))',
    `(allow file-read* (subpath ${CLONE}))`,
    `(deny file-write* (subpath ${CLONE}))`,
    `(allow file-read* (subpath ${CLONE}/node_modules))`,
    `(allow file-write* (subpath ${CLONE}/node_modules))`,
  ]);
  expect(rules).toContain(`(deny file-write-unlink (literal ${CLONE}))`);
  expect(argv.slice(-2)).toEqual(['HOME=/private/tmp/s', 'TMPDIR=/private/tmp/s']);
});

test.for([
  [{}, []],
  [{ loopback: true }, ['localhost:*']],
  [{ network: true }, ['*:*']],
])('with %j, the macOS profile connects to %j and to sockets in its own folders', ([access, hosts]) => {
  const text = macProfile(access).rules.join('\n');
  const all = (pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  expect(all(/remote ip "(.*?)"/g)).toEqual(hosts);
  expect(all(/remote unix-socket \(subpath (.*)\)\)\)/g)).toEqual([`${CLONE}/node_modules`, '/private/tmp/s']);
});
