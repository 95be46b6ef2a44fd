import { createRequire } from 'node:module';
import path from 'node:path';
import { foldersAbove } from '../../system/files.js';
import { unique } from '../../system/lists.js';
import { serve } from '../../system/worker.js';
import type { LintReply } from '../lint-cache.js';
import { loadedFiles } from '../loaded-files.js';
import { ReadFiles } from '../read-files.js';
import { resolveFromRepo } from '../repo-packages.js';
import type { FormatRequest } from './formatter.js';

interface Prettier {
  getFileInfo(file: string, options: object): Promise<{ ignored: boolean; inferredParser: string | null }>;
  resolveConfig(file: string, options: object): Promise<object | null>;
  format(text: string, options: object): Promise<string> | string;
}

async function format({ root, file, text }: FormatRequest): Promise<string | null> {
  const entry = resolveFromRepo(root, file, 'prettier');
  if (!entry) return null;
  const prettier = createRequire(import.meta.url)(entry) as Prettier;
  const filepath = path.join(root, file);
  for (const folder of foldersAbove(file)) {
    const ignorePath = path.join(root, folder, '.prettierignore');
    const { ignored, inferredParser } = await prettier.getFileInfo(filepath, { ignorePath });
    if (ignored || !inferredParser) return null;
  }
  return prettier.format(text, { ...(await prettier.resolveConfig(filepath, { editorconfig: true })), filepath });
}

const reads = new ReadFiles();
let loaded: string[] | undefined;

serve(async (request: FormatRequest): Promise<LintReply<string | null>> => {
  const result = await reads.during(request.root, () => format(request));
  if (result !== null) loaded ??= loadedFiles(request.root);
  const { all } = reads;
  return { result, sees: all === 'all' ? all : unique([...(loaded ?? []), ...all]).sort() };
});
