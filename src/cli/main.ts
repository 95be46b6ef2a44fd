#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { describeFailure } from '../report/failure.js';
import { asRunError } from '../system/errors.js';
import { VERSION } from '../system/own-package.js';
import { exitOnStopSignals } from '../system/signals.js';
import type { EvalOptions } from './eval.js';
import type { McpOptions } from './mcp.js';
import type { ReviewOptions } from './review.js';
import type { RunOptions } from './run.js';

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const number = /^#?\d+$/.test(text) ? Number(text.replace('#', '')) : NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** A flag that is given twice counts both times. */
function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

const program = new Command('nightmend')
  .description(
    'Fixes ESLint and oxlint findings in simple functions, flags the rest, and keeps one draft pull request.',
  )
  .version(VERSION)
  .showHelpAfterError('Run it with --help for the usage.')
  .exitOverride();

program
  .command('run')
  .description(
    "lint and fix the base branch of DIR's origin, and update the draft pull request; DIR itself is never changed",
  )
  .argument('[DIR]', 'a git checkout', '.')
  .option('--dry-run', 'do everything but write to the remote; needs no token')
  .addOption(new Option('--all', 'sweep every file, not only those changed since the last tag').conflicts('since'))
  .option('--since <REF>', 'sweep the files changed since REF')
  .option('--no-model', 'make only the fixes that need no model')
  .option('--config <FILE>', 'more settings, on top of the usual files')
  .option('--patch <FILE>', "write this run's fixes for `git apply`")
  .option('--accept <NAMES>', 'accept proposals: ids or rules with commas between, or "all"', addNames)
  .option(
    '--reconsider <NAMES>',
    'allow declined fixes again: rules or finding ids with commas between, or "all"; a proposal\'s id takes its acceptance back',
    addNames,
  )
  .option('--json', 'print the result as one JSON object')
  .action(async (dir: string, options: RunOptions) => (await import('./run.js')).run(dir, options));

program
  .command('review')
  .description("post one comment on a person's pull request, or update it; never pushes")
  .argument('[DIR]', 'a git checkout', '.')
  .requiredOption('--pr <N>', "the pull request's number", wholeNumber(1, 2 ** 31))
  .option('--dry-run', 'print the comment, and post nothing')
  .option('--fail-on-debt', 'exit 1 if it adds a finding or a comment that silences, or raises a suppression count')
  .option('--no-model', "leave out the model's notes and fixes")
  .option('--config <FILE>', 'more settings, on top of the usual files')
  .option('--json', 'print the result as one JSON object')
  .action(async (dir: string, options: ReviewOptions) => (await import('./review.js')).review(dir, options));

program
  .command('tasks')
  .description("list the last night's flagged findings, likely bugs first, for a colleague or a coding agent")
  .argument('[DIR]', 'a git checkout', '.')
  .option('--all', 'list every finding, however many there are')
  .option('--json', 'print the result as one JSON object')
  .action(async (dir: string, options: { json?: boolean; all?: boolean }) =>
    (await import('./tasks.js')).tasks(dir, options),
  );

program
  .command('mcp')
  .description("serve nightmend's tools to an editor, on stdio; they work on DIR's own files")
  .argument('[DIR]', 'a folder of code', '.')
  .option('--http', 'serve Streamable HTTP on loopback instead')
  .option('--port <N>', 'the port for --http; 0 takes any', wholeNumber(0, 65_535), 7340)
  .option('--read-only', 'offer no tool that writes or runs code')
  .option('--config <FILE>', 'more settings, on top of the usual files')
  .action(async (dir: string, options: McpOptions) => (await import('./mcp.js')).mcp(dir, options));

program
  .command('demo')
  .description('sweep a small sample repo, and show the diff and the pull request text')
  .option('--no-model', 'make only the fixes that need no model')
  .option('-y, --yes', 'fetch a small model without asking, if none is running')
  .action(async (options: { model: boolean; yes?: boolean }) => (await import('./demo.js')).demo(options));

program
  .command('init')
  .description('add a repo to the config, and set up its token and a model')
  .argument('[DIR]', 'a git checkout', '.')
  .option(
    '-y, --yes',
    'answer yes to every question: save the token, widen the scope, fetch a small model; it accepts no proposal',
  )
  .option('--editor <NAME>', 'only add the MCP server to cursor, vscode, cline, copilot, claude-code or zed')
  .action(async (dir: string, options: { yes?: boolean; editor?: string }) =>
    (await import('./init.js')).init(dir, options),
  );

program
  .command('doctor')
  .description('check everything that the scheduled night needs; writes nothing')
  .argument('[DIR]', 'a git checkout (default: every configured repo)')
  .option('--json', 'print the result as one JSON object')
  .action(async (dir: string | undefined, options: { json?: boolean }) =>
    (await import('./doctor.js')).doctor(dir, options),
  );

program
  .command('status')
  .description('show recent nights, the draft and the debt that is left')
  .option('--json', 'print the result as one JSON object')
  .action(async (options: { json?: boolean }) => (await import('./status.js')).status(options));

program
  .command('eval')
  .description('score a model on bundled cases')
  .option('--case <NAME...>', 'only these cases, or those of a kind: name, rewrite, trap, type or replacement')
  .option('--model <NAME>', "a model of the configured server, or a .gguf file (default: the night's model)")
  .option('--config <FILE>', 'more settings, on top of the usual files')
  .option('--json', 'print the result as one JSON object')
  .action(async (options: EvalOptions) => (await import('./eval.js')).evaluate(options));

exitOnStopSignals();
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const failure = asRunError(error);
    process.stderr.write(describeFailure(failure));
    process.exitCode = failure.exitCode;
  }
}

// simple-git leaves a timer behind that would hold the process for two more seconds.
if (program.args[0] !== 'mcp' || process.exitCode)
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
