import { proposeAutofix } from '../../fix/autofix.js';
import { refuse } from '../../result/reasons.js';
import { findForWriting, Guarded, submit } from '../functions.js';
import { defineTool } from '../tool.js';

export const autofixTool = defineTool({
  name: 'autofix',
  description: "Apply ESLint's own fix for the first finding of one function that has one.",
  effect: 'writes',
  input: Guarded,
  run(input, toolbox) {
    const found = findForWriting(toolbox, input);
    if (found.kind === 'refused') return found;
    const [proposal] = found.findings.flatMap((finding) => proposeAutofix(found.state, finding));
    return proposal
      ? submit(toolbox, found, proposal)
      : refuse('unsafe-edit', 'ESLint has no fix of its own here.', 'Call read_function; it names the tool to use.');
  },
});
