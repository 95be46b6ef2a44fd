import { z } from 'zod';
import { recipeFor } from '../../fix/recipes.js';
import { showFunction } from '../../fix/replace-function.js';
import { closedFence, fenceAround } from '../../judge/fence.js';
import { lineAround } from '../../lint/lines.js';
import { outerReferences, variablesIn } from '../../lint/scope.js';
import { isTypeScript } from '../../lint/source.js';
import { findFunction, hashOf, Id, idOf, type Found } from '../functions.js';
import { answer, defineTool, fenced, type Toolbox } from '../tool.js';

const LONGEST_SHOWN = 2400;

export const Reading = z.object({
  id: z.string(),
  hash: z.string(),
  /** The code, its findings and the names in use. */
  brief: z.string(),
  /** False when the function was too long to show whole. */
  whole: z.boolean(),
  /** The edit to make, and for a recipe the variable that needs a name. */
  step: z.object({ tool: z.string(), name: z.string().optional() }).optional(),
});
export type Reading = z.infer<typeof Reading>;

function stepFor({ state, fn, findings: [finding] }: Found, { workspace }: Toolbox): Reading['step'] {
  if (!finding) return undefined;
  const recipe = recipeFor(state.source, finding);
  if (recipe?.fn === fn) return { tool: recipe.tool, name: recipe.variable.name };
  return { tool: finding.fix && !workspace.refusals.has(finding.key) ? 'autofix' : 'replace_function' };
}

function instruct({ id, hash, step }: Reading): string {
  if (!step) return 'Stop; this function has no findings.';
  const call = `Call ${step.tool} with id ${JSON.stringify(id)}, hash "${hash}"`;
  if (step.tool === 'autofix') return `${call}.`;
  if (step.name === undefined)
    return `${call} and, as code, the whole function with the finding fixed and nothing else changed.`;
  return `${call}, name "${step.name}" and, as newName, an unused name that says what ${step.name} holds here.`;
}

export const readFunctionTool = defineTool({
  name: 'read_function',
  description: 'Read one function, with its findings, its hash and the names in scope.',
  effect: 'reads',
  input: z.object({ id: Id }),
  run(input, toolbox) {
    const found = findFunction(toolbox, input.id);
    if (found.kind === 'refused') return found;
    const {
      state: { source },
      fn,
      findings,
    } = found;
    const code = showFunction(source, fn);
    const names = new Set([
      ...variablesIn(source, fn).map(({ name }) => name),
      ...outerReferences(source, fn).map(({ identifier }) => identifier.name),
    ]);
    const brief = [
      fenced(
        code.length > LONGEST_SHOWN ? `${code.slice(0, LONGEST_SHOWN)}\n…` : code,
        isTypeScript(source.file) ? 'ts' : 'js',
      ),
      ...findings
        .slice(0, 10)
        .map(
          ({ ruleId, message, start }) =>
            `Finding: ${ruleId}: ${message} At: ${lineAround(source.text, start).trim().slice(0, 120)}`,
        ),
      `Names in use: ${[...names].slice(0, 30).join(', ') || 'none'}`,
    ].join('\n');

    const { threshold } = toolbox.workspace.court;
    const fence = fenceAround(source, fn, threshold);
    const step = fence.kind === 'open' ? stepFor(found, toolbox) : undefined;
    const reading = {
      id: idOf(source, fn),
      hash: hashOf(source, fn),
      brief,
      whole: code.length <= LONGEST_SHOWN,
      step,
    };
    const head = JSON.stringify({ id: reading.id, hash: reading.hash, complexity: fn.complexity });
    return answer(
      `${head}\n${brief}`,
      fence.kind === 'open' ? instruct(reading) : `Stop. ${closedFence(fence, threshold).detail}`,
      reading,
    );
  },
});
