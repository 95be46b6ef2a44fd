import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ESLint } from 'eslint';
import { extensionsOf } from './lint-script.js';
import type { EslintFlags } from './protocol.js';

const require = createRequire(import.meta.url);

const listed = (values: string[] = []): string[] =>
  values.flatMap((value) => value.split(',')).map((word) => word.trim());

/** ESLint's command line reads `--rule 'curly: [error, all]'` with this library too. */
function merged(values: string[] = []): Record<string, unknown> {
  const levn = require('levn') as { parse(type: string, text: string): object };
  return Object.assign({}, ...values.map((value) => levn.parse('Object', value))) as Record<string, unknown>;
}

function globalsOf(flags: EslintFlags): Record<string, boolean> {
  return Object.fromEntries(listed(flags.global).map((word) => [word.replace(/:true$/, ''), word.endsWith(':true')]));
}

function withoutUndefined(options: object): object {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function unusedCommentsOf(flags: EslintFlags): string | undefined {
  return flags['report-unused-disable-directives']
    ? 'error'
    : flags['report-unused-disable-directives-severity']?.at(-1);
}

function eslintrcOptions(flags: EslintFlags): object {
  return {
    useEslintrc: !flags['no-eslintrc'],
    overrideConfigFile: flags.config?.at(-1),
    ignorePath: flags['ignore-path']?.at(-1),
    rulePaths: flags.rulesdir,
    reportUnusedDisableDirectives: unusedCommentsOf(flags),
    resolvePluginsRelativeTo: flags['resolve-plugins-relative-to']?.at(-1),
    overrideConfig: withoutUndefined({
      env: Object.fromEntries(listed(flags.env).map((name) => [name, true])),
      globals: globalsOf(flags),
      ignorePatterns: flags['ignore-pattern'],
      parser: flags.parser?.at(-1),
      parserOptions: merged(flags['parser-options']),
      plugins: listed(flags.plugin),
      rules: merged(flags.rule),
    }),
  };
}

async function flatOptions(flags: EslintFlags, cwd: string): Promise<object> {
  const load = async (name: string): Promise<unknown> => {
    const module = (await import(pathToFileURL(createRequire(path.join(cwd, 'package.json')).resolve(name)).href)) as {
      default?: unknown;
    };
    return module.default ?? module;
  };
  const plugins: Record<string, unknown> = {};
  for (const given of listed(flags.plugin)) {
    const [, scope, name] = /^(@[^/]+)?\/?(?:eslint-plugin-?)?(.*)$/.exec(given)!;
    const inScope = (word: string | undefined): string => [scope, word].filter(Boolean).join('/');
    plugins[inScope(name)] = await load(inScope(name ? `eslint-plugin-${name}` : 'eslint-plugin'));
  }
  const languageOptions = withoutUndefined({
    globals: flags.global && globalsOf(flags),
    parser: flags.parser && (await load(flags.parser.at(-1)!)),
    parserOptions: flags['parser-options'] && merged(flags['parser-options']),
  });
  const config = {
    plugins,
    rules: merged(flags.rule),
    ...(Object.keys(languageOptions).length > 0 && { languageOptions }),
    ...(unusedCommentsOf(flags) && { linterOptions: { reportUnusedDisableDirectives: unusedCommentsOf(flags) } }),
  };
  const extensions = flags.ext ? [{ files: extensionsOf(flags).map((extension) => `**/*${extension}`) }] : [];
  return {
    overrideConfigFile: flags.config?.at(-1) ?? flags['no-config-lookup'],
    ignorePatterns: flags['ignore-pattern'],
    flags: flags.flag && listed(flags.flag),
    overrideConfig: [config, ...extensions],
  };
}

/** What ESLint's command line makes of these flags. ESLint does not export its own translation. */
export async function optionsFromFlags(flags: EslintFlags, isFlat: boolean, cwd: string): Promise<ESLint.Options> {
  return withoutUndefined({
    allowInlineConfig: !flags['no-inline-config'],
    ignore: !flags['no-ignore'],
    ...(isFlat ? await flatOptions(flags, cwd) : eslintrcOptions(flags)),
  });
}
