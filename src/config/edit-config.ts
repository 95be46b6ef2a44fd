import { realpathSync } from 'node:fs';
import path from 'node:path';
import detectIndent from 'detect-indent';
import { applyEdits, modify } from 'jsonc-parser';
import { readIfThere, writeWhole } from '../system/files.js';
import { ownFile } from '../system/own-package.js';
import { parseJsonc } from './parse-config.js';
import type { Layer } from './schema.js';
import { isSameFolder, type OwnerConfig } from './settings.js';

/** A JSON text with these values set, and its comments and layout kept. */
export function setKeys(text: string, changes: [(string | number)[], unknown][]): string {
  const { type, amount } = detectIndent(text);
  const formattingOptions = { insertSpaces: type !== 'tab', tabSize: type === 'space' ? amount : 2 };
  return changes.reduce(
    (edited, [at, value]) => applyEdits(edited, modify(edited, at, value, { formattingOptions })),
    text,
  );
}

/** Lists a repo in the owner's config, with these settings. All else in the file stays, comments too. Returns the file. */
export function saveRepo({ home, homeFile }: OwnerConfig, root: string, settings: Layer): string {
  const file = path.join(home.config, 'config.json');
  const old = readIfThere(file);
  let text = old?.trim() ? old : `${JSON.stringify({ $schema: ownFile('docs/config.schema.json') }, null, 2)}\n`;
  const set = (at: (string | number)[], value: unknown): void => {
    text = setKeys(text, [[at, value]]);
  };

  const repos = homeFile.repos ?? [];
  const found = repos.findIndex((repo) => isSameFolder(repo.path, root));
  const index = found < 0 ? repos.length : found;
  const written = (parseJsonc(text, file) as { repos?: unknown[] }).repos?.[index] ?? root;
  if (typeof written !== 'string')
    for (const [key, value] of Object.entries(settings)) set(['repos', index, key], value);
  else set(['repos', index], Object.keys(settings).length > 0 ? { path: written, ...settings } : written);
  // The file may be a link into the owner's dotfiles.
  writeWhole(old === undefined ? file : realpathSync(file), text);
  return file;
}

export function saveToken({ home }: OwnerConfig, name: string, token: string): string {
  const file = path.join(home.config, '.env');
  const old = readIfThere(file);
  writeWhole(
    old === undefined ? file : realpathSync(file),
    `${old?.trim() ? `${old.trimEnd()}\n` : ''}${name}=${token}\n`,
  );
  return file;
}
