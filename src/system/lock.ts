import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { shortHash } from './hash.js';

export interface Lock {
  release(): void;
}

function addressOf(name: string): string {
  const id = `nightmend-${shortHash(name, 20)}`;
  return process.platform === 'linux' ? `\0${id}` : path.join(os.tmpdir(), `${id}.sock`);
}

async function listen(address: string): Promise<Lock | undefined> {
  const server = net.createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), 'listening');
    return { release: () => server.close() };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

async function answers(address: string): Promise<boolean> {
  const socket = net.connect(address);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export function isHeld(name: string): Promise<boolean> {
  return answers(addressOf(name));
}

/**
 * Takes the lock, or returns nothing when it is held. It is a listening socket, because that holds
 * while a laptop sleeps and frees itself on SIGKILL, and a lock file with a timestamp does neither.
 */
export async function tryLock(name: string): Promise<Lock | undefined> {
  const address = addressOf(name);
  const lock = await listen(address);
  // Only a socket with a file outlasts its process.
  if (lock || address.startsWith('\0') || (await answers(address))) return lock;
  await rm(address, { force: true });
  return listen(address);
}
