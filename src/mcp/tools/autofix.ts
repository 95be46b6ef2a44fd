import { closedFence, fenceAround } from '../../changes/fence.js';
import { refuse } from '../../result/reasons.js';
import { findForWriting, Guarded, submit } from '../functions.js';
import { proposeFixes } from '../offers.js';
import { defineTool } from '../tool.js';

export const autofixTool = defineTool({
  name: 'autofix',
  description: "Fix one finding by the linter's own fix, a recipe, the compiler or the linter's suggestion.",
  effect: 'writes',
  input: Guarded,
  async run(input, toolbox) {
    const found = await findForWriting(toolbox, input);
    if (found.kind === 'refused') return found;
    const { proposals, refusals } = await proposeFixes(toolbox, found);
    if (proposals.length > 0) return submit(toolbox, found, proposals);
    if (refusals[0]) return refusals[0];
    const { settings } = toolbox.workspace;
    const fence = fenceAround(found.state.source, found.fn, settings);
    return fence.kind === 'open'
      ? refuse(
          'unsafe-edit',
          'The linter and the recipes have no fix here.',
          'Call read_function; it names the tool to use.',
        )
      : closedFence(fence, settings.threshold);
  },
});
