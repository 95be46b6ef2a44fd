import { z } from 'zod';
import { isDebt } from '../../result/silencing.js';
import { findFile, hashOf, idOf } from '../functions.js';
import { fenceFor } from '../offers.js';
import { answer, defineTool, isRefusal } from '../tool.js';

const MAX_FINDINGS = 40;

export const lintFileTool = defineTool({
  name: 'lint_file',
  description: "List a file's lint findings, each with its function's id, hash and complexity.",
  effect: 'reads',
  input: z.object({
    path: z.string().describe("From the repo's root"),
    offset: z.int().min(0).optional().describe('How many findings to skip'),
  }),
  async run({ path, offset = 0 }, toolbox) {
    const file = await findFile(toolbox, path);
    if (isRefusal(file)) return file;
    const findings = file.findings.filter(isDebt);
    if (findings.length === 0) return answer('No findings.', 'Leave this file as it is.', { findings: [] });

    const { workspace } = toolbox;
    const { source } = workspace.stateOf(file.name);
    const page = findings.slice(offset, offset + MAX_FINDINGS);
    const fences = await Promise.all(page.map((finding) => fenceFor(toolbox, finding)));
    const listed = page.map((finding, index) => {
      const { line, ruleId, message } = finding;
      const fence = fences[index]!;
      const fn = source.functionOf(finding) ?? (fence === 'open' ? source.topLevel : undefined);
      return {
        line,
        ruleId,
        message: message.slice(0, 300),
        fence,
        ...(fn && { id: idOf(source, fn), hash: hashOf(source, fn), complexity: fn.complexity }),
      };
    });
    const open = listed.find(({ fence }) => fence === 'open');
    const shown = offset + listed.length;
    const more =
      findings.length > shown ? [`${findings.length - shown} more findings: call lint_file with offset ${shown}.`] : [];
    const next = open
      ? `Call read_function with id ${JSON.stringify(open.id)}.`
      : 'Stop; none of these findings may be edited.';
    return answer([...listed.map((finding) => JSON.stringify(finding)), ...more].join('\n'), next, {
      findings: listed,
      total: findings.length,
    });
  },
});
