import { renameVariable } from '../../recipes/naming/rename.js';
import { Naming, submitNaming } from '../functions.js';
import { defineTool } from '../tool.js';

export const renameVariableTool = defineTool({
  name: 'rename_variable',
  description: 'Rename a variable of one function, with all its uses. Fixes a shadowed name.',
  effect: 'writes',
  input: Naming,
  run: (input, toolbox) =>
    submitNaming(toolbox, 'rename_variable', input, ({ state, fn }, variable) => {
      const edits = renameVariable(state.source, fn, variable, input.newName);
      return 'kind' in edits ? edits : [edits];
    }),
});
