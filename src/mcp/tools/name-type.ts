import { z } from 'zod';
import { ruleFor } from '../../recipes/all-rules.js';
import { problemWithTypeName } from '../../recipes/naming/names.js';
import { changeFor, typeChoicesFor } from '../../recipes/propose-types.js';
import { refuse } from '../../result/reasons.js';
import { submit } from '../functions.js';
import { defineTool } from '../tool.js';

/** Only the night's model has it. An editor's agent writes its types with `replace_function`. */
export const nameTypeTool = defineTool({
  name: 'name_type',
  description: 'Give the flagged value a type: an existing type that was offered, or a new one of this name.',
  effect: 'writes',
  input: z.object({ typeName: z.string().describe('A name in PascalCase') }),
  async run({ typeName }, toolbox) {
    const { workspace, focus } = toolbox;
    const finding = focus && workspace.file(focus.file)?.findings.find(({ id }) => id === focus.id);
    if (!finding || !ruleFor(finding.ruleId).typeQuestion)
      return refuse(
        'unsafe-edit',
        'The finding of this task is not about a type.',
        'Call the tool that you were given.',
      );
    const [choices = []] = await typeChoicesFor(workspace, [finding], typeName);
    const choice = choices.find(({ name }) => name === typeName);
    const problem = !choice
      ? 'is the name of something else, or of no type that fits here'
      : choice.kind !== 'existing' && problemWithTypeName(workspace.stateOf(finding.file).source, typeName);
    const existing = choices.flatMap(({ kind, name }) => (kind === 'existing' ? name : [])).join(' or ');
    return problem
      ? refuse(
          'unsafe-edit',
          `${JSON.stringify(typeName.slice(0, 40))} ${problem}.`,
          `Choose another name that says what the value is${existing && `, such as ${existing}`}.`,
        )
      : submit(toolbox, { findings: [finding] }, [changeFor(finding, choice!)]);
  },
});
