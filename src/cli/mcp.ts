import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { saveToken } from '../config/edit-config.js';
import { loadOwnerConfig, type OwnerConfig } from '../config/settings.js';
import { CheckoutWorkingTree } from '../editor/working-tree.js';
import { checksOnACopy } from '../editor/checks-on-copy.js';
import { openWorkTree, settingsOnDisk } from '../editor/open-toolbox.js';
import { unignoredFiles } from '../git/list-files.js';
import { httpListener } from '../mcp/http.js';
import { withoutOversizedLines } from '../mcp/oversized.js';
import { RepoFiles } from '../mcp/repo-files.js';
import { serverFactory } from '../mcp/server.js';
import type { Toolbox } from '../mcp/tool.js';
import { EDITOR_TOOLS, READING_TOOLS } from '../mcp/tools/all.js';
import { searchOnDemand } from '../engine/toolbox.js';
import { readTasks } from '../night/last-runs.js';
import { jsonLinesLog } from '../system/files.js';
import { listenOnLoopback } from '../system/listen.js';
import { registerSecret } from '../system/secrets.js';

export interface McpOptions {
  http?: boolean;
  port: number;
  readOnly?: boolean;
  config?: string;
}

const TOKEN = 'NIGHTMEND_MCP_TOKEN';
const tell = (text: string): void => void process.stderr.write(`nightmend: ${text}\n`);

function bearerToken(owner: OwnerConfig): string {
  const given = owner.env[TOKEN]?.trim();
  if (given) return given;
  const made = randomBytes(32).toString('hex');
  registerSecret(made);
  tell(`saved a new ${TOKEN} in ${saveToken(owner, TOKEN, made)}`);
  return made;
}

export async function mcp(given: string, { http, port, readOnly, config }: McpOptions): Promise<void> {
  const owner = loadOwnerConfig(process.env, config);
  const checkout = await openWorkTree(given, owner.home);
  const { root, dir, git } = checkout;
  const settings = settingsOnDisk(owner, checkout);
  const workingTree = new CheckoutWorkingTree(owner, checkout, settings);
  const toolbox: Toolbox = {
    workingTree,
    workspace: workingTree.workspace,
    rules: settings.rules,
    files: new RepoFiles({ root, dir, roots: [[dir], ...settings.allRoots], list: () => unignoredFiles(git) }),
    search: searchOnDemand(owner, settings, root),
    readTasks: () => readTasks(owner.home, checkout),
    withChecks: checksOnACopy(owner, checkout, settings),
  };
  const tools = readOnly ? READING_TOOLS : EDITOR_TOOLS;
  const createServer = serverFactory(toolbox, jsonLinesLog(path.join(owner.home.logs, 'nightmend-mcp.log')), tools);
  if (workingTree.unconfined) tell(`the repo's code runs without a sandbox, because ${workingTree.unconfined}.`);

  if (http) {
    const site = await listenOnLoopback(
      httpListener(createServer, tools, bearerToken(owner)),
      port,
      'Give another with --port.',
    );
    return tell(`serving ${dir} at ${site}/mcp, to callers with ${TOKEN} as their bearer token`);
  }
  const lines = withoutOversizedLines((reply) => process.stdout.write(`${JSON.stringify(reply)}\n`));
  serveStdio(createServer, { transport: new StdioServerTransport(process.stdin.pipe(lines)) });
  // The editor is gone, and the children would keep this process alive.
  process.stdin.once('close', () => void workingTree.close().finally(() => process.exit()));
}
