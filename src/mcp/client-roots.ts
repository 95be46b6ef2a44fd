import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const TIMEOUT_MS = 10_000;
// The SDK's own schema refuses a bare path, which is what Cursor sends.
const Roots = z.object({ roots: z.array(z.object({ uri: z.string() })) });
const lastListed = new WeakMap<McpServer, string[]>();

/** Nothing for a root that is not on this machine. */
function folderOf(uri: string): string[] {
  const folder = /^file:\/\/(localhost)?\//i.test(uri) ? fileURLToPath(uri) : uri;
  if (!path.isAbsolute(folder)) return [];
  return [existsSync(folder) ? realpathSync.native(folder) : folder];
}

/** The folders that a client names as its roots. One that cannot be asked keeps those that it named last, if any. */
export async function clientRoots(mcp: McpServer): Promise<string[]> {
  if (!mcp.server.getClientCapabilities()?.roots) return [];
  const listed = await Promise.resolve()
    .then(() => mcp.server.request({ method: 'roots/list' }, Roots, { timeout: TIMEOUT_MS }))
    .catch(() => undefined);
  if (listed)
    lastListed.set(
      mcp,
      listed.roots.flatMap(({ uri }) => folderOf(uri)),
    );
  return lastListed.get(mcp) ?? [];
}
