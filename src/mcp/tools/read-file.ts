import { z } from 'zod';
import { shortHash } from '../../system/hash.js';
import { answer, defineTool, fenced } from '../tool.js';

const MAX_CHARACTERS = 6000;

export function hashOfFile(text: string): string {
  return shortHash(text.replace(/^\uFEFF/, ''), 8);
}

export const readFileTool = defineTool({
  name: 'read_file',
  description: 'Read a file of the repo.',
  effect: 'reads',
  input: z.object({
    path: z.string().describe("From the repo's root"),
    line: z.int().min(1).optional().describe('The first line to read'),
  }),
  async run({ path, line = 1 }, { files }) {
    const text = await files.read(path);
    if (typeof text !== 'string') return text;
    const hash = hashOfFile(text);
    const rest = text
      .split('\n')
      .slice(line - 1)
      .join('\n');
    // Some hosts show their model only the structured result.
    if (rest.length <= MAX_CHARACTERS)
      return answer(
        `hash: ${hash}\n${fenced(rest)}`,
        `Call lint_file with path ${JSON.stringify(path)} to get its findings.`,
        {
          text: rest,
          hash,
        },
      );
    const shown = rest.slice(0, MAX_CHARACTERS).replace(/\n[^\n]*$/, '');
    return answer(
      `hash: ${hash}\n${fenced(shown)}`,
      `Call read_file with line ${line + shown.split('\n').length} for the rest.`,
      {
        text: shown,
        hash,
      },
    );
  },
});
