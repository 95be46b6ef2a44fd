import { z } from 'zod';
import { editsIn } from '../../judge/change-set.js';
import { replaceFunction } from '../../recipes/replace-function.js';
import { findForWriting, Guarded, submit } from '../functions.js';
import { defineTool } from '../tool.js';

export const replaceFunctionTool = defineTool({
  name: 'replace_function',
  description: 'Replace one function with a version that fixes its finding and behaves the same.',
  effect: 'writes',
  input: Guarded.extend({ code: z.string().max(50_000).describe('The whole function') }),
  async run(input, toolbox) {
    const found = await findForWriting(toolbox, input);
    if (found.kind === 'refused') return found;
    const edits = replaceFunction(found.state.source, found.fn, input.code);
    return submit(toolbox, found, [
      { kind: 'body', edits: editsIn(found.state.source.file, edits), by: 'model', tool: 'replace_function' },
    ]);
  },
});
