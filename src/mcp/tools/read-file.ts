import { lstat, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { LARGEST_FILE_BYTES } from '../../judge/workspace.js';
import { refuse } from '../../result/reasons.js';
import { answer, defineTool, fenced } from '../tool.js';

const MOST_CHARACTERS = 6000;
const PRIVATE = /(^|\/)(\.env[^/]*|\.npmrc|\.netrc|id_(rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*\.(pem|key|p12|pfx|jks))$/i;

export const readFileTool = defineTool({
  name: 'read_file',
  description: 'Read a file of the repo.',
  effect: 'reads',
  input: z.object({
    path: z.string().describe("From the repo's root"),
    line: z.int().min(1).optional().describe('The first line to read'),
  }),
  async run({ path: given, line = 1 }, { workspace, tracked }) {
    const file = path.posix.normalize(given);
    if (!tracked.has(file))
      return refuse(
        'unsafe-edit',
        `${JSON.stringify(given)} is not a file that git tracks.`,
        "Give a path from the repo's root, such as src/index.js.",
      );
    const stats = await lstat(path.join(workspace.root, file));
    if (PRIVATE.test(file) || !stats.isFile() || stats.size > LARGEST_FILE_BYTES) {
      return refuse(
        'unsafe-edit',
        `${file} is a link, is too large, or may hold secrets.`,
        'Read a source file instead.',
      );
    }
    const text = workspace.files.get(file)?.weave.render() ?? (await readFile(path.join(workspace.root, file), 'utf8'));
    const rest = text
      .split('\n')
      .slice(line - 1)
      .join('\n');
    if (rest.length <= MOST_CHARACTERS)
      return answer(fenced(rest), `Call lint_file with path ${JSON.stringify(file)} to get its findings.`);
    const shown = rest.slice(0, MOST_CHARACTERS).replace(/\n[^\n]*$/, '');
    return answer(fenced(shown), `Call read_file with line ${line + shown.split('\n').length} for the rest.`);
  },
});
