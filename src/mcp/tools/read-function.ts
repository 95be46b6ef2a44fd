import { z } from 'zod';
import { closedFence, fenceAround } from '../../changes/fence.js';
import { nameIdeas } from '../../recipes/naming/name-ideas.js';
import { namingFor } from '../../recipes/naming/naming.js';
import { showFunction } from '../../recipes/replace-function.js';
import { lineAround } from '../../syntax/lines.js';
import { outerReferences, variablesIn } from '../../syntax/scope.js';
import { unique } from '../../system/lists.js';
import { findFunction, hashOf, Id, idOf, type Found } from '../functions.js';
import { fenceFor, proposeFixes } from '../offers.js';
import { helpWith } from '../rewrite-help.js';
import { answer, defineTool, fenced, type Toolbox } from '../tool.js';

const MAX_SHOWN_LENGTH = 16_000;
const MAY_IMPORT = ' If a new type needs an import, put its `import type { … }` line above the function.';

export const Reading = z.object({
  id: z.string(),
  hash: z.string(),
  /** The code, its findings and the names in use. */
  brief: z.string(),
  /** False when the function was too long to show whole. */
  whole: z.boolean(),
  /** The edit to make: for a recipe with the variable that needs a name, and for a rewrite with the rule. */
  step: z
    .object({
      tool: z.string(),
      name: z.string().optional(),
      ideas: z.array(z.string()).optional(),
      ruleId: z.string().optional(),
    })
    .optional(),
});
export type Reading = z.infer<typeof Reading>;

async function stepFor(found: Found, toolbox: Toolbox): Promise<Reading['step']> {
  const { state, fn, findings } = found;
  const [finding] = findings;
  if (!finding) return undefined;
  const isTopLevel = fn === state.source.topLevel;
  const naming = namingFor(state.source, finding);
  if (naming?.fn === fn && !isTopLevel)
    return { tool: naming.tool, name: naming.variable.name, ideas: nameIdeas(state.source, naming) };
  const { proposals } = await proposeFixes(toolbox, found);
  if (proposals.length > 0 && !toolbox.workspace.refusalOf(finding.id)) return { tool: 'autofix' };
  return isTopLevel ? undefined : { tool: 'replace_function', ruleId: finding.ruleId };
}

export function askForAName({ name, ideas = [] }: NonNullable<Reading['step']>): string {
  return `a name that says what ${name} holds here${ideas.length > 0 ? `, such as ${ideas.join(' or ')}` : ', and is not in use'}`;
}

function instruct({ id, hash, step }: Reading, mayImport: boolean): string {
  if (!step) return 'Stop; there is no finding here that these tools can fix.';
  const call = `Call ${step.tool} with id ${JSON.stringify(id)}, hash "${hash}"`;
  if (step.tool === 'autofix') return `${call}.`;
  if (step.name === undefined)
    return `${call} and, as code, the whole function with the finding fixed and nothing else changed.${mayImport ? MAY_IMPORT : ''}`;
  return `${call}, name "${step.name}" and, as newName, ${askForAName(step)}.`;
}

export const readFunctionTool = defineTool({
  name: 'read_function',
  description: 'Read one function, with its findings, its hash and the names in scope.',
  effect: 'reads',
  input: z.object({ id: Id }),
  async run(input, toolbox) {
    const found = await findFunction(toolbox, input.id);
    if (found.kind === 'refused') return found;
    const {
      state: { source },
      fn,
      findings,
    } = found;
    const isTopLevel = fn === source.topLevel;
    const code = isTopLevel
      ? unique(findings.map(({ start }) => lineAround(source.text, start).trimEnd())).join('\n')
      : showFunction(source, fn);
    const longest = toolbox.focus?.longest ?? MAX_SHOWN_LENGTH;
    const names = new Set([
      ...variablesIn(source, fn).map(({ name }) => name),
      ...outerReferences(source, fn).map(({ identifier }) => identifier.name),
    ]);
    const { threshold } = toolbox.workspace.settings;
    const fence = fenceAround(source, fn, { threshold });
    const fences = await Promise.all(findings.map((finding) => fenceFor(toolbox, finding)));
    // Changes to types and imports reach further than changes to a body.
    const open = fence.kind === 'open' ? findings : findings.filter((_, index) => fences[index] === 'open');
    const step = await stepFor({ ...found, findings: open }, toolbox);
    const isRewriteTask = toolbox.focus && step?.tool === 'replace_function';
    const brief = [
      fenced(
        code.length > longest ? `${code.slice(0, longest)}\n… (read_file has the rest)` : code,
        source.isTyped ? 'ts' : 'js',
      ),
      ...findings
        .slice(0, 10)
        .map(
          ({ ruleId, message, start }) =>
            `Finding: ${ruleId}: ${message} At: ${lineAround(source.text, start).trim().slice(0, 120)}`,
        ),
      ...(isRewriteTask
        ? await helpWith(toolbox, open[0]!)
        : [`Names in use: ${[...names].slice(0, 30).join(', ') || 'none'}`]),
    ].join('\n');
    const reading = {
      id: idOf(source, fn),
      hash: hashOf(source, fn),
      brief,
      whole: code.length <= longest,
      step,
    };
    const head = JSON.stringify({ id: reading.id, hash: reading.hash, complexity: fn.complexity });
    return answer(
      `${head}\n${brief}`,
      fence.kind === 'open' || step
        ? instruct(reading, source.isTyped && Boolean(toolbox.workingTree))
        : `Stop. ${closedFence(fence, threshold).detail}`,
      reading,
    );
  },
});
