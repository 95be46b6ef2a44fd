import { lstat, readFile } from 'node:fs/promises';
import path from 'node:path';
import { LARGEST_FILE_BYTES } from '../judge/workspace.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Toolbox } from './tool.js';

const PRIVATE = /(^|\/)(\.env[^/]*|\.npmrc|\.netrc|id_(rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*\.(pem|key|p12|pfx|jks))$/i;

/** A file's text with tonight's fixes, if the tools may read it. */
export async function readTracked({ workspace, tracked }: Toolbox, file: string): Promise<string | Refusal> {
  if (!tracked.has(file))
    return refuse(
      'unsafe-edit',
      `${JSON.stringify(file)} is not a file that git tracks.`,
      "Give a path from the repo's root, such as src/index.js.",
    );
  const stats = await lstat(path.join(workspace.root, file));
  if (PRIVATE.test(file) || !stats.isFile() || stats.size > LARGEST_FILE_BYTES)
    return refuse(
      'unsafe-edit',
      `${file} is a link, is too large, or may hold secrets.`,
      'Read a source file instead.',
    );
  return (
    workspace.files.get(file)?.weave.render() ??
    new TextDecoder().decode(await readFile(path.join(workspace.root, file)))
  );
}
