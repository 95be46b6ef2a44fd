import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const FOLDER = path.join(os.tmpdir(), `nightmend-debt-cache-${os.userInfo().username}`);

/** Keeps measurements of the unpatched checkout, by folder, commit, Node version and this benchmark's own source. */
export function cacheFor({ dir, commit }, fresh) {
  const sources = ['../debt.js', ...fs.readdirSync(import.meta.dirname)].map((file) =>
    fs.readFileSync(path.join(import.meta.dirname, file), 'utf8'),
  );
  return async (key, compute) => {
    const hash = createHash('sha256').update(JSON.stringify([dir, commit, process.version, sources, key]));
    const file = path.join(FOLDER, `${hash.digest('hex')}.json`);
    if (!fresh && fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, 'utf8'));
    const value = await compute();
    fs.mkdirSync(FOLDER, { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(value));
    fs.renameSync(`${file}.${process.pid}`, file);
    return value;
  };
}
