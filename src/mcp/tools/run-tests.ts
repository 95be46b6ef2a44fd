import { z } from 'zod';
import { summarise, type Checks, type Failure } from '../../project/checks.js';
import { filtered } from '../../project/filter.js';
import { answer, defineTool, fenced, type Answer, type Call } from '../tool.js';

const MAX_LINES = 20;
const MAX_FAILURES = 5;

async function runChecks(checks: Checks, filter: string | undefined, call: Call): Promise<Answer> {
  const { workspace, workingTree, files, signal } = call;
  if (checks.commands.length === 0)
    return answer('This repo has no checks.', 'Fix your finding; every edit is judged without them.');
  const commands = filter ? filtered(checks.root, checks.commands, filter, await files.list()) : checks.commands;
  call.progress(commands.join(', '));
  // At night, what was red before the edits is not the agent's concern.
  const onlyNew = !workingTree && !filter;
  const failures: Failure[] = onlyNew
    ? [await checks.newFailure(workspace.contents())].filter((failure) => failure !== undefined)
    : (await checks.run(workingTree ? new Map() : workspace.contents(), commands, signal)).flatMap((result, index) =>
        result.ok ? [] : { command: commands[index]!, summary: summarise(result, MAX_LINES) },
      );
  if (failures.length === 0)
    return answer(
      `No ${onlyNew ? 'new ' : ''}failure in: ${commands.join(', ')}.`,
      'Fix your finding if it is still there; otherwise stop.',
      { passed: true },
    );
  const shown = failures.slice(0, MAX_FAILURES);
  return answer(
    shown.map(({ command, summary }) => `${command} fails:\n${fenced(summary)}`).join('\n'),
    'Call read_function, and make an edit that keeps this check passing. For fewer failures, call run_tests with a filter.',
    { passed: false, failures: shown },
  );
}

export const runTestsTool = defineTool({
  name: 'run_tests',
  description: "Run the repo's checks on a copy of the code as it is now.",
  effect: 'runs',
  input: z.object({
    filter: z
      .string()
      .regex(/^([^-\0\n][^\0\n]{0,199})?$/, 'must be a test name or path, not an option')
      .optional()
      .describe("A part of a test file's path, or of a test's name"),
  }),
  run: ({ filter }, call) =>
    call.withChecks(
      (checks) => runChecks(checks, filter?.trim().replace(/^\.\//, ''), call),
      (_step, text) => call.progress(text),
    ),
});
