import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';

/** The fingerprints of an agent's keys. None, if nothing answers there. */
export function fingerprintsIn(socket: string): string[] {
  const env = { PATH: process.env.PATH, SSH_AUTH_SOCK: socket };
  return spawnSync('ssh-add', ['-l'], { env, encoding: 'utf8', timeout: 5000 }).stdout?.match(/SHA256:\S+/g) ?? [];
}

/** The user's own entries of a folder whose names start as `name` does, up to its random part. */
function namedLike(folder: string, name: string): string[] {
  const stem = /^(com\.apple\.launchd\.|[^.-]*[.-]?)/.exec(name)![0];
  try {
    return readdirSync(folder)
      .filter((entry) => entry.startsWith(stem))
      .map((entry) => path.join(folder, entry))
      .filter((entry) => statSync(entry, { throwIfNoEntry: false })?.uid === process.getuid?.());
  } catch {
    // The folder went with the reboot, or is a file.
    return [];
  }
}

/**
 * The socket of the owner's agent. The one that PM2 saved, such as /tmp/ssh-XXXX/agent.123, has a new random name after
 * a reboot. Its successor must hold a key that it held, since another agent may be someone's forwarded one.
 */
export function findSshAgent(env: NodeJS.ProcessEnv): string | undefined {
  const { SSH_AUTH_SOCK: saved, NIGHTMEND_SSH_FINGERPRINTS: known } = env;
  if (!saved || !known || fingerprintsIn(saved).length > 0) return saved;
  const folder = path.dirname(saved);
  const isRandom = /^(ssh-|com\.apple\.launchd\.|keyring-)/.test(path.basename(folder));
  const folders = isRandom ? namedLike(path.dirname(folder), path.basename(folder)) : [folder];
  for (const socket of folders.flatMap((each) => namedLike(each, path.basename(saved)))) {
    if (fingerprintsIn(socket).some((fingerprint) => known.split(' ').includes(fingerprint))) return socket;
  }
  return saved;
}
