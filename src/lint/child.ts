import { createRequire } from 'node:module';
import path from 'node:path';
import { serve } from '../system/worker.js';
import type { LinterInfo, LintOutcome, LintRequest } from './protocol.js';
import { RepoEslint, resolveFromRepo } from './repo-eslint.js';

interface Prettier {
  getFileInfo(file: string, options: object): Promise<{ ignored: boolean; inferredParser: string | null }>;
  resolveConfig(file: string, options: object): Promise<object | null>;
  format(text: string, options: object): Promise<string> | string;
}

let eslint: RepoEslint | undefined;

async function format(root: string, file: string, text: string): Promise<string | null> {
  const entry = resolveFromRepo(root, 'prettier');
  if (!entry) return null;
  const prettier = createRequire(import.meta.url)(entry) as Prettier;
  const filepath = path.join(root, file);
  const { ignored, inferredParser } = await prettier.getFileInfo(filepath, {
    ignorePath: path.join(root, '.prettierignore'),
  });
  if (ignored || !inferredParser) return null;
  return prettier.format(text, { ...(await prettier.resolveConfig(filepath, { editorconfig: true })), filepath });
}

serve(async (request: LintRequest): Promise<LinterInfo | LintOutcome | string | null> => {
  const { root } = request.setup;
  eslint ??= await RepoEslint.open(request.setup);
  if (request.op === 'open')
    return { version: eslint.version, bundled: eslint.bundled, prettier: Boolean(resolveFromRepo(root, 'prettier')) };
  return request.op === 'lint' ? eslint.lint(request.file, request.text) : format(root, request.file, request.text);
});
