import { proposeBodyChanges } from '../../recipes/propose.js';
import { refuse } from '../../result/reasons.js';
import { findForWriting, Guarded, submit } from '../functions.js';
import { defineTool } from '../tool.js';

export const autofixTool = defineTool({
  name: 'autofix',
  description: "Fix one finding of a function by ESLint's own fix, a recipe or ESLint's suggestion.",
  effect: 'writes',
  input: Guarded,
  async run(input, toolbox) {
    const found = await findForWriting(toolbox, input);
    if (found.kind === 'refused') return found;
    const proposals = (['fixers', 'recipes'] as const).flatMap((stage) =>
      found.findings.flatMap((finding) => {
        const candidates = proposeBodyChanges(toolbox.workspace.settings, found.state, finding, stage);
        return 'kind' in candidates ? [] : candidates;
      }),
    );
    return proposals.length > 0
      ? submit(toolbox, found, proposals)
      : refuse(
          'unsafe-edit',
          'ESLint and the recipes have no fix here.',
          'Call read_function; it names the tool to use.',
        );
  },
});
