import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';
import { setKeys } from '../config/edit-config.js';
import { parseJsonc } from '../config/parse-config.js';
import { UsageError } from '../system/errors.js';
import { readIfThere } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { ownFile } from '../system/own-package.js';

interface Editor {
  file(dir: string): string;
  /** The key that holds the servers. */
  key: string;
  /** What a new entry has beside its command. */
  more?: Record<string, unknown>;
}

/** Older versions keep it in VS Code's own storage. */
function clineFile(): string {
  const code =
    process.platform === 'darwin' ? envPaths('Code', { suffix: '' }).data : envPaths('Code', { suffix: '' }).config;
  const homes = [path.join(os.homedir(), '.cline/data'), path.join(code, 'User/globalStorage/saoudrizwan.claude-dev')];
  const files = homes.map((home) => path.join(home, 'settings/cline_mcp_settings.json'));
  return files.find((file) => existsSync(file)) ?? files[0]!;
}

const EDITORS: Record<string, Editor> = {
  cursor: { file: (dir) => path.join(dir, '.cursor/mcp.json'), key: 'mcpServers' },
  vscode: { file: (dir) => path.join(dir, '.vscode/mcp.json'), key: 'servers', more: { type: 'stdio' } },
  cline: { file: clineFile, key: 'mcpServers' },
  copilot: {
    file: () => path.join(process.env.COPILOT_HOME ?? path.join(os.homedir(), '.copilot'), 'mcp-config.json'),
    key: 'mcpServers',
    more: { type: 'local', tools: ['*'] },
  },
  'claude-code': { file: (dir) => path.join(dir, '.mcp.json'), key: 'mcpServers', more: { type: 'stdio' } },
  zed: { file: (dir) => path.join(dir, '.zed/settings.json'), key: 'context_servers' },
};

/** Homebrew deletes a version's folder on an upgrade, and keeps a link to the current one. */
export function lastingPath(file: string): string {
  const linked = file.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return existsSync(linked) ? linked : file;
}

const isObject = (value: unknown): value is Record<string, { args?: string[] } | undefined> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Adds the server for one folder to an editor's config. All else in the file stays, comments too. Returns the file. */
export function addToEditor(given: string, dir: string, home: string | undefined): string {
  const plain = (name: string): string =>
    name
      .toLowerCase()
      .replace(/[\s_-]|cli$/g, '')
      .replace(/^claude$/, 'claudecode');
  const [, editor] = Object.entries(EDITORS).find(([name]) => plain(name) === plain(given)) ?? [];
  if (!editor)
    throw new UsageError(
      'no-editor',
      `There is no editor "${given}".`,
      `Give --editor one of: ${Object.keys(EDITORS).join(', ')}.`,
    );
  const file = editor.file(dir);
  const text = readIfThere(file) ?? '';
  const config = parseJsonc(text, file);
  const servers: unknown = isObject(config) ? (config[editor.key] ?? {}) : undefined;
  if (!isObject(servers))
    throw new UsageError(
      'bad-config',
      `${file} has no object under "${editor.key}".`,
      'Correct the file, or move it away.',
    );

  // A file that serves all of a person's repos needs an entry for each.
  const isTaken = !file.startsWith(dir) && servers.nightmend && !servers.nightmend.args?.includes(dir);
  const name = isTaken ? `nightmend-${shortHash(dir, 6)}` : 'nightmend';
  const flags = [servers[name]?.args ?? []].flat().filter((arg) => arg === '--read-only');
  // An editor that is started from a menu has no PATH to find Node by.
  const entry = {
    ...(!servers[name] && editor.more),
    command: lastingPath(process.execPath),
    args: [ownFile('dist/src/cli/main.js'), 'mcp', dir, ...flags],
  };
  const changes = Object.entries(entry).map(([key, value]): [string[], unknown] => [[editor.key, name, key], value]);
  if (home) changes.push([[editor.key, name, 'env', 'NIGHTMEND_HOME'], home]);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, setKeys(text.trim() ? text : '{}\n', changes));
  return file;
}
