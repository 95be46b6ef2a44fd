import { copyParameter } from '../../recipes/naming/copy-parameter.js';
import { Naming, submitNaming } from '../functions.js';
import { defineTool } from '../tool.js';

export const copyParameterTool = defineTool({
  name: 'copy_parameter',
  description: 'Move the assignments to a parameter over to a new local variable. Fixes a reassigned parameter.',
  effect: 'writes',
  input: Naming,
  run: (input, toolbox) =>
    submitNaming(toolbox, 'copy_parameter', input, ({ state }, variable) =>
      copyParameter(state, variable, input.newName),
    ),
});
