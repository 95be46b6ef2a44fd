import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, RunError } from './errors.js';

/** Returns the server's address. Port 0 takes any that is free. */
export async function listenOnLoopback(listener: http.RequestListener, port: number, remedy: string): Promise<string> {
  const server = http.createServer(listener).listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    throw new RunError('port', `Cannot listen on port ${port}: ${messageOf(error)}.`, remedy);
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
