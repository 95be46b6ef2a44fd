import path from 'node:path';
import { parseArgs } from 'node:util';
import picomatch from 'picomatch';
import type { EslintFlags } from './protocol.js';
import { commandsOfScript, scriptsOf, type ScriptCommand } from '../script-commands.js';

/** One run of ESLint in a package's lint script. */
export interface EslintCall {
  folder: string;
  /** From the repo's root. */
  paths: string[];
  /** Those that change what ESLint finds. */
  flags: EslintFlags;
  /** From the repo's root. */
  suppressionsFile?: string;
}

export interface LintScript {
  calls: EslintCall[];
  /** Those of the package's other scripts, such as `lint:tests`. */
  otherCalls: EslintCall[];
  /** It runs nothing else that may run ESLint, so it lints no file beyond the paths of its calls. */
  isComplete: boolean;
  /** The same, but that it may start the scripts of the packages below it, as `pnpm -r lint` does. */
  isCompleteButForPackages: boolean;
}

const NAMES = [
  'lint',
  'lint:ci',
  'lint:check',
  'check:lint',
  'eslint',
  'lint:eslint',
  'lint:js',
  'lint:ts',
  'lint:fix',
];
const RUNS_NO_ESLINT = /^(prettier|tsc|vue-tsc|stylelint|markdownlint(-cli2)?|oxlint|biome|knip|echo|true|set)$/;
/** `workspace` and `workspaces` are Yarn's. */
const WORKSPACE_TOOLS = /^(npm|pnpm|yarn|bun|workspaces?|turbo|lerna)$/;
const TEXTS = [
  'config',
  'ext',
  'flag',
  'rule',
  'global',
  'env',
  'parser',
  'parser-options',
  'plugin',
  'rulesdir',
  'resolve-plugins-relative-to',
  'ignore-path',
  'ignore-pattern',
  'report-unused-disable-directives-severity',
] as const;
const SWITCHES = [
  'no-eslintrc',
  'no-config-lookup',
  'no-ignore',
  'no-inline-config',
  'report-unused-disable-directives',
] as const;
/** These change nothing that is found. They are listed so that their values are not taken for paths. */
const OTHER_TEXTS = [
  'suppressions-location',
  'suppress-rule',
  'format',
  'output-file',
  'max-warnings',
  'fix-type',
  'cache-file',
  'cache-location',
  'cache-strategy',
  'concurrency',
  'report-unused-inline-configs',
  'print-config',
  'stdin-filename',
];
const SHORT: Record<string, { short: string }> = {
  config: { short: 'c' },
  format: { short: 'f' },
  'output-file': { short: 'o' },
};
const OPTIONS = Object.fromEntries(
  [...TEXTS, ...OTHER_TEXTS].map((name) => [name, { type: 'string' as const, multiple: true, ...SHORT[name] }]),
);

/** Only the shell knows what a variable or a substitution stands for. */
const isKnown = (word: unknown): word is string => typeof word === 'string' && !/\$[\w@*{]|^\$$|`/.test(word);

function readCall({ folder, env, args }: ScriptCommand): EslintCall {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, strict: false, allowPositionals: true });
  const textsOf = (name: string): string[] => [values[name] ?? []].flat().filter(isKnown);
  const variables = Object.entries(env).filter(
    ([name, value]) => isKnown(value) && !/^(NODE_OPTIONS|PATH|TIMING|DEBUG|FORCE_COLOR)$/.test(name),
  );
  const flags: EslintFlags = {};
  for (const name of TEXTS) if (textsOf(name).length > 0) flags[name] = textsOf(name);
  for (const name of SWITCHES) if (values[name]) flags[name] = true;
  if (variables.length > 0) flags.variables = Object.fromEntries(variables);
  const fromRoot = (place: string): string => path.posix.join(folder, place).replace(/\/$/, '');
  const given = positionals.filter((word) => word && word !== '$@');
  const suppressionsFile = textsOf('suppressions-location').map(fromRoot).at(-1);
  return {
    folder,
    flags,
    suppressionsFile,
    paths: (given.length > 0 && given.every(isKnown) ? given : ['.']).map(fromRoot),
  };
}

function startsPackageScripts({ program, args }: ScriptCommand): boolean {
  return WORKSPACE_TOOLS.test(program) && !args.some((arg) => /^(exec|dlx|x|eslint(_d)?)$/.test(arg));
}

/** The name of the script that lints a package. One that watches never ends. */
export function lintScriptName(scripts: Record<string, string>): string | undefined {
  return NAMES.find((name) => scripts[name] && !/\s--watch\b/.test(scripts[name]));
}

export function readLintScript(root: string, folder: string): LintScript {
  const scripts = scriptsOf(root, folder);
  const name = lintScriptName(scripts);
  const commands = name ? commandsOfScript(root, folder, name) : [];
  const isEslint = ({ program, folder: place }: ScriptCommand): boolean =>
    /^eslint(_d)?$/.test(program) && !place.includes('$');
  const others = Object.keys(scripts).filter(
    (other) => other !== name && `${other} ${scripts[other]}`.includes('lint'),
  );
  const unknown = commands.filter((command) => !isEslint(command) && !RUNS_NO_ESLINT.test(command.program));
  return {
    calls: commands.filter(isEslint).map(readCall),
    otherCalls: others
      .flatMap((other) => commandsOfScript(root, folder, other))
      .filter(isEslint)
      .map(readCall),
    isComplete: unknown.length === 0,
    isCompleteButForPackages: unknown.every(startsPackageScripts),
  };
}

export function extensionsOf({ ext = [] }: EslintFlags): string[] {
  return ext.flatMap((list) => list.split(',')).map((extension) => extension.trim().replace(/^\.?/, '.'));
}

/** With an eslintrc config, `--ext` narrows the files that a folder stands for. */
export function covers({ paths, flags }: EslintCall, file: string, isEslintrc: boolean): boolean {
  const fits = !isEslintrc || !flags.ext || extensionsOf(flags).some((extension) => file.endsWith(extension));
  const matches = (pattern: string): boolean => picomatch.isMatch(file, pattern, { dot: true });
  return paths.some(
    (place) => matches(place) || (fits && (place === '.' || file.startsWith(`${place}/`) || matches(`${place}/**`))),
  );
}
