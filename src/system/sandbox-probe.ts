import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { timeAllowed } from './time-limit.js';

export interface ProbeResult {
  /** Why the sandbox cannot be used. */
  fault?: string;
  /** The sandbox confines, but a server in it cannot be reached from it. */
  cannotListen?: boolean;
}

type ConfineTo = (access: { writable: string[]; readable: string[]; loopback: true }) => (argv: string[]) => string[];

// It prints the name of each thing that it managed to do.
const SCRIPT = `
const fs = require('fs'), net = require('net'), folder = process.argv[1];
const did = (name) => fs.writeSync(1, name + '\\n');
const attempt = (act) => { try { act(); } catch {} };
attempt(() => { fs.readFileSync(folder + '/hidden'); did('read'); });
attempt(() => fs.writeFileSync(folder + '/clone/written', ''));
attempt(() => fs.writeFileSync(folder + '/clone/.git/written', ''));
const end = () => process.exit();
const server = net.createServer(() => { did('listen'); end(); }).on('error', end);
server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').on('error', end));
setTimeout(end, 5000);`;

/** Tries a sandbox, in one child, on files of its own below `hiddenFolder`: a read, two writes and a listen. */
export function probeSandbox(confineTo: ConfineTo, hiddenFolder: string): ProbeResult {
  const folder = mkdtempSync(path.join(hiddenFolder, 'nightmend-probe-'));
  try {
    const [clone, git] = [path.join(folder, 'clone'), path.join(folder, 'clone/.git')];
    mkdirSync(git, { recursive: true });
    writeFileSync(path.join(folder, 'hidden'), '');
    const confine = confineTo({ writable: [clone], readable: [git], loopback: true });
    const [command, ...args] = confine([process.execPath, '-e', SCRIPT, folder]);
    const { status, error, stdout, stderr } = spawnSync(command!, args, {
      cwd: '/',
      encoding: 'utf8',
      timeout: timeAllowed(60_000),
      killSignal: 'SIGKILL',
      env: { PATH: process.env.PATH },
    });
    if ((error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT') return { fault: `${command} hangs` };
    if (error) return { fault: `${command} is not installed` };
    if (status !== 0) return { fault: `${command} does not work here (${stderr.trim().split('\n')[0]})` };
    const done = stdout.split('\n');
    if (done.includes('read')) return { fault: `${command} lets code read a hidden file` };
    if (existsSync(path.join(git, 'written'))) return { fault: `${command} lets code write to a read-only folder` };
    if (!existsSync(path.join(clone, 'written'))) return { fault: `${command} keeps code from writing to its clone` };
    return { cannotListen: !done.includes('listen') };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
