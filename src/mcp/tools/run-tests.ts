import { z } from 'zod';
import { lastLines, quoteForShell } from '../../system/command.js';
import { answer, defineTool, fenced, type Answer } from '../tool.js';

function report(command: string, failure: string | undefined): Answer {
  if (failure === undefined)
    return answer(`No new failure in: ${command}.`, 'Fix your finding if it is still there; otherwise stop.', {
      passed: true,
    });
  return answer(
    `${command} fails:\n${fenced(failure)}`,
    'Call read_function, and make an edit that keeps this check passing.',
    { passed: false },
  );
}

export const runTestsTool = defineTool({
  name: 'run_tests',
  description: "Run the repo's checks on the code as it is now.",
  effect: 'runs',
  input: z.object({
    filter: z
      .string()
      .regex(/^(\w[\w./ -]{0,199})?$/, 'must be a test name or path, not an option')
      .optional()
      .describe('Passed to the test script'),
  }),
  async run({ filter }, { workspace, checks }) {
    if (checks.commands.length === 0)
      return answer('This repo has no checks.', 'Fix your finding; every edit is judged without them.');
    const script = checks.commands.find((command) => /^(npm|pnpm|yarn) (run )?test$/.test(command));
    if (!filter || !script) {
      const failure = await checks.newFailure(workspace.contents());
      return report(failure?.command ?? checks.commands.join(', '), failure?.summary);
    }
    const command = `${script}${script.startsWith('npm') ? ' --' : ''} ${quoteForShell(filter)}`;
    const builds = checks.commands.filter((other) => other.endsWith(' build'));
    const result = (await checks.run(workspace.contents(), [...builds, command])).at(-1)!;
    return report(command, result.ok ? undefined : lastLines(result.output, 15));
  },
});
