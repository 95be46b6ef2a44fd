import path from 'node:path';
import { quoteForShell } from '../system/command.js';
import { readJson, type Manifest } from './project.js';

const SCRIPT = /^(?<cd>cd (?<folder>\S+) && )?(?<tool>npm|pnpm|yarn|bun(?= run)) (run )?test$/;
const RUNNER = /\b(test|jest|vitest|mocha|ava|tape|tap)\b/;
const NAME_FLAGS: [RegExp, string][] = [
  [/\b(jest|vitest)\b/, '--testNamePattern='],
  [/\bbun test\b/, '--test-name-pattern='],
  [/\bmocha\b/, '--grep='],
];

/** One test command, held to some files or else to tests of some name. Nothing, if the files are another package's. */
function narrow(root: string, command: string, filter: string, files: string[]): string[] {
  const { cd = '', folder = '.', tool } = SCRIPT.exec(command)?.groups ?? {};
  const script = (tool && readJson<Manifest>(root, folder, 'package.json')?.scripts?.test) ?? command;
  const own = files.map((file) => path.relative(folder, file)).filter((file) => !file.startsWith('..'));
  if (files.length > 0 && own.length === 0) return [];
  const name = filter.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const flag = NAME_FLAGS.find(([runner]) => runner.test(script))?.[1];
  const paths = own.map((file) => quoteForShell(file.replace(/^-/, './-'))).join(' ');
  // Node's runner takes no option after a path, and would run the script's own paths as well.
  const [, head, options, given] = /^(.*\bnode\b.* --test)((?: -\S+)*)((?: [^-\s&|;][^\s&|;]*)*)$/.exec(script) ?? [];
  if (head) return [`${cd}${head}${options} ${paths || `${quoteForShell(`--test-name-pattern=${name}`)}${given}`}`];
  return [`${command}${tool === 'npm' ? ' --' : ''} ${paths || quoteForShell(flag ? flag + name : filter)}`];
}

function isTestCommand(command: string): boolean {
  return RUNNER.test(command) && !/\btsc\b|types$/.test(command);
}

/** The builds, and the tests that a filter names: a part of a test file's path, or else of a test's name. */
export function filtered(root: string, commands: string[], filter: string, allFiles: string[]): string[] {
  const files = allFiles
    .filter((file) => file.includes(filter) && /(test|spec).*\.[cm]?[jt]sx?$/i.test(file))
    .slice(0, 50);
  const tests = commands.filter(isTestCommand);
  if (tests.length === 0) return commands;
  return [
    ...commands.filter((command) => command.endsWith(' build')),
    ...tests.flatMap((command) => narrow(root, command, filter, files)),
  ];
}
