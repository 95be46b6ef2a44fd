import { z } from 'zod';
import { editsIn } from '../../changes/change-set.js';
import { BODY } from '../../kinds/body/kind.js';
import { onlyFunction } from '../../recipes/only-function.js';
import { proposeRewrite } from '../../recipes/propose-rewrite.js';
import { replaceFunction } from '../../recipes/replace-function.js';
import { findFunctionForWriting, Guarded, submit } from '../functions.js';
import { defineTool } from '../tool.js';

export const replaceFunctionTool = defineTool({
  name: 'replace_function',
  description: 'Replace one function with a version that fixes its finding and behaves the same.',
  effect: 'writes',
  input: Guarded.extend({ code: z.string().max(50_000).describe('The whole function') }),
  async run(input, toolbox) {
    const found = await findFunctionForWriting(toolbox, input);
    if (found.kind === 'refused') return found;
    const { state, fn } = found;
    const { source } = state;
    // The night's model answers with one function, and is asked for nothing but its running code.
    const change = toolbox.workingTree
      ? proposeRewrite(state, fn, input.code)
      : {
          kind: BODY,
          edits: editsIn(source.file, replaceFunction(source, fn, onlyFunction(source, fn, input.code))),
        };
    return change.kind === 'refused'
      ? change
      : submit(toolbox, found, [{ ...change, by: 'model', tool: 'replace_function' }]);
  },
});
