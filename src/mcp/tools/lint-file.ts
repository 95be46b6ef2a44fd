import path from 'node:path';
import { z } from 'zod';
import { fenceOfFinding } from '../../judge/fence.js';
import { refuse } from '../../result/reasons.js';
import { hashOf, idOf } from '../functions.js';
import { answer, defineTool } from '../tool.js';

const MOST_FINDINGS = 40;

export const lintFileTool = defineTool({
  name: 'lint_file',
  description: "List a file's ESLint findings, each with its function's id, hash and complexity.",
  effect: 'reads',
  input: z.object({ path: z.string().describe("From the repo's root") }),
  run({ path: given }, { workspace }) {
    const file = workspace.files.get(path.posix.normalize(given));
    if (!file || file.unmeasured)
      return refuse(
        'unsafe-edit',
        `${JSON.stringify(given)} is not among the files being swept.`,
        "Give the path of your function's file: its id up to the #.",
      );
    if (file.findings.length === 0) return answer('No findings.', 'Leave this file as it is.', { findings: [] });

    const { source, findings } = workspace.use(file.file).state;
    const listed = findings.slice(0, MOST_FINDINGS).map((finding) => {
      const { line, ruleId, message, fn } = finding;
      const fence = fenceOfFinding(source, finding, { threshold: workspace.court.threshold }).kind;
      return {
        line,
        ruleId,
        message,
        fence,
        ...(fn && { id: idOf(source, fn), hash: hashOf(source, fn), complexity: fn.complexity }),
      };
    });
    const open = listed.find(({ fence }) => fence === 'open');
    const more =
      findings.length > listed.length ? [`${findings.length - listed.length} more findings follow these.`] : [];
    const next = open
      ? `Call read_function with id ${JSON.stringify(open.id)}.`
      : 'Stop; none of these findings may be edited.';
    return answer([...listed.map((finding) => JSON.stringify(finding)), ...more].join('\n'), next, {
      findings: listed,
    });
  },
});
