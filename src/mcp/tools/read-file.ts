import path from 'node:path';
import { z } from 'zod';
import { readTracked } from '../paths.js';
import { answer, defineTool, fenced } from '../tool.js';

const MOST_CHARACTERS = 6000;

export const readFileTool = defineTool({
  name: 'read_file',
  description: 'Read a file of the repo.',
  effect: 'reads',
  input: z.object({
    path: z.string().describe("From the repo's root"),
    line: z.int().min(1).optional().describe('The first line to read'),
  }),
  async run({ path: given, line = 1 }, toolbox) {
    const file = path.posix.normalize(given);
    const text = await readTracked(toolbox, file);
    if (typeof text !== 'string') return text;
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
