import { createRequire } from 'node:module';
import path from 'node:path';
import type { ESLint, Linter } from 'eslint';
import { isTypeScript } from '../../frameworks/file-types.js';
import { UNUSED_COMMENT, UNUSED_COMMENT_MESSAGE } from '../../result/silencing.js';
import { groupBy } from '../../system/lists.js';
import { resolveFromRepo } from '../repo-packages.js';
import type { LintMessage } from '../source.js';
import { optionsFromFlags } from './flag-options.js';
import { replaceOpenText, watchProjectServices } from './project-service.js';
import type { LinterSetup, Results } from './protocol.js';

type EslintModule = typeof import('eslint');

interface FileConfig {
  plugins?: object;
  rules?: Record<string, unknown>;
  parserOptions?: Record<string, unknown>;
  languageOptions?: Pick<FileConfig, 'parserOptions'>;
}

/** Plugins whose rules, without type information, read only the file that they lint. */
const LOCAL_PLUGINS =
  /^(@typescript-eslint|@stylistic(\/\w+)?|react(-hooks|-refresh)?|jsx-a11y|vue|unicorn|jsdoc|promise|regexp|prettier|jest|@?vitest|mocha|simple-import-sort|unused-imports)$/;

function hasTypes(config: FileConfig): boolean {
  const { project, projectService, programs, EXPERIMENTAL_useProjectService } =
    (config.languageOptions ?? config).parserOptions ?? {};
  return Boolean(project || projectService || programs || EXPERIMENTAL_useProjectService);
}

function readsOneFile(config: FileConfig): boolean {
  const plugins = Object.entries(config.rules ?? {})
    .filter(([, setting]) => isOn(setting))
    .flatMap(([ruleId]) => pluginOf(ruleId) ?? []);
  return !hasTypes(config) && plugins.every((plugin) => LOCAL_PLUGINS.test(plugin));
}

async function bundledConfig({ onlyAdopted }: LinterSetup): Promise<Linter.Config[]> {
  const [{ default: js }, { default: ts }] = await Promise.all([import('@eslint/js'), import('typescript-eslint')]);
  const typescript = ['**/*.{ts,tsx,mts,cts}'];
  const configs: Linter.Config[] = [
    { files: ['**/*.{js,jsx,mjs,cjs}'], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
    js.configs.recommended,
    // Without a config, nothing says which globals exist.
    { rules: { 'no-undef': 'off' } },
    ...ts.configs.recommended.map((config) => ({ ...config, files: typescript }) as Linter.Config),
  ];
  return onlyAdopted ? configs.map((config) => ({ ...config, rules: {} })) : configs;
}

function pluginOf(ruleId: string): string | undefined {
  return ruleId.includes('/') ? ruleId.slice(0, ruleId.lastIndexOf('/')) : undefined;
}

/** `loadESLint` came with 8.57. From 8.21 on, an unstable export reads flat configs. */
async function engineClass(entry: string, isFlat: boolean, version: string): Promise<typeof ESLint> {
  const require = createRequire(import.meta.url);
  const eslint = require(entry) as Partial<EslintModule> & Pick<EslintModule, 'ESLint'>;
  if (eslint.loadESLint)
    return (eslint.loadESLint as (options: object) => Promise<typeof ESLint>)({ useFlatConfig: isFlat });
  if (!isFlat) return eslint.ESLint;
  const { FlatESLint } = createRequire(entry)('eslint/use-at-your-own-risk') as { FlatESLint?: typeof ESLint };
  if (FlatESLint) return FlatESLint;
  throw new Error(`ESLint ${version} cannot read eslint.config.js; upgrade the repo to ESLint 8.57 or later`);
}

function placeOf({ ruleId, line, column }: Linter.LintMessage): string {
  return `${ruleId} ${line}:${column}`;
}

function isOn(setting: unknown): boolean {
  return ![0, 'off', undefined].includes([setting].flat()[0] as string);
}

/** A comment for a rule that is off here may be for an editor's config, or for CI's. It goes only where it fails the lint. */
function keepingForOtherConfigs(found: LintMessage, { rules = {} }: FileConfig): LintMessage {
  const named = found.ruleId === UNUSED_COMMENT && found.severity === 'warning' ? found.message.match(/'[^']+'/g) : [];
  return named?.some((quoted) => !isOn(rules[quoted.slice(1, -1)]))
    ? {
        ...found,
        fix: undefined,
        message: `${found.message} The rule is off, so the comment may be for another config.`,
      }
    : found;
}

/** Runs in the lint child: drives ESLint 8, 9 or 10 with the repo's config and the rules to adopt. */
export class RepoEslint {
  private readonly engines = new Map<string, ESLint>();
  private parser: ESLint | undefined;
  private outer: ESLint | undefined;
  private isWatching = false;

  private constructor(
    private readonly setup: LinterSetup,
    private readonly Engine: typeof ESLint,
    private readonly options: ESLint.Options,
    private readonly description: string,
  ) {}

  static async open(setup: LinterSetup): Promise<RepoEslint> {
    const own = resolveFromRepo(setup.root, path.posix.join(setup.folder, 'package.json'), 'eslint');
    const require = createRequire(import.meta.url);
    const candidate = own && setup.config !== 'none' ? own : 'eslint';
    const eslint = require(candidate) as EslintModule;
    const version = (eslint.Linter as typeof eslint.Linter | undefined)?.version ?? '4 or older';
    const major = Number.parseInt(version, 10);
    if (major < 8) throw new Error(`ESLint ${version} is too old for nightmend; upgrade the repo to ESLint 8 or later`);
    if (setup.config === 'eslintrc' && major >= 10) {
      throw new Error(
        `ESLint ${version} cannot read .eslintrc files; move to eslint.config.js, or install ESLint 8 or 9 in the repo`,
      );
    }
    const isFlat = setup.config === 'named' ? major >= 9 : setup.config !== 'eslintrc';
    const cwd = path.join(setup.root, setup.folder);
    const Engine = await engineClass(candidate, isFlat, version);
    const options = {
      ...(setup.flags && (await optionsFromFlags(setup.flags, isFlat, cwd))),
      ...(setup.config === 'none' && { overrideConfigFile: true as const, baseConfig: await bundledConfig(setup) }),
    };
    const description = `${candidate === 'eslint' ? 'bundled' : "the repo's"} ESLint ${version}${setup.config === 'none' && !setup.onlyAdopted ? ' with its recommended rules' : ''}`;
    return new RepoEslint(setup, Engine, { cwd, ...options }, description);
  }

  private engineWith(ruleIds: string[]): ESLint {
    const key = ruleIds.join();
    const rules = Object.fromEntries(ruleIds.map((ruleId) => [ruleId, this.setup.rules[ruleId]]));
    // The lint script's own flags: a list for a flat config, and one object for an eslintrc.
    const given = this.options.overrideConfig ?? {};
    const overrideConfig = Array.isArray(given)
      ? [...given, { rules }]
      : { ...given, rules: { ...given.rules, ...rules } };
    const engine = this.engines.get(key) ?? new this.Engine({ ...this.options, overrideConfig } as ESLint.Options);
    this.engines.set(key, engine);
    return engine;
  }

  private get plain(): ESLint {
    return this.engineWith([]);
  }

  async ignores(file: string): Promise<boolean> {
    const { root, nestedConfig } = this.setup;
    // Configs and plugins take relative paths from here.
    process.chdir(this.options.cwd!);
    // ESLint 10 takes the nearest config, but never enters a folder that the outer one ignores.
    if (nestedConfig)
      this.outer ??= new this.Engine({ ...this.options, overrideConfigFile: await this.plain.findConfigFile() });
    const isShut = nestedConfig && (await this.outer!.isPathIgnored(path.join(root, nestedConfig, 'any.js')));
    return isShut || this.plain.isPathIgnored(path.join(root, file));
  }

  /** typescript-eslint keeps the last text that it parsed of each file. */
  async show(file: string, text: string): Promise<null> {
    const filePath = path.join(this.setup.root, file);
    if (
      (isTypeScript(file) && replaceOpenText(filePath, text)) ||
      (await this.ignores(file)) ||
      !hasTypes((await this.plain.calculateConfigForFile(filePath)) as FileConfig)
    )
      return null;
    // ESLint 8 cannot leave the rules out.
    const noRules =
      this.Engine.version?.startsWith('8.') || this.setup.config === 'eslintrc' ? {} : { ruleFilter: () => false };
    await (this.parser ??= new this.Engine({ ...this.options, ...noRules })).lintText(text, { filePath });
    return null;
  }

  /** Throws on a broken config. A file that does not parse, or crashes a rule, is an outcome. */
  async lint(file: string, text: string): Promise<{ result: Results['lint']; isLocal: boolean }> {
    if (await this.ignores(file)) return { result: { kind: 'ignored' }, isLocal: true };
    const filePath = path.join(this.setup.root, file);
    // A plugin's rule is an error in a file whose config lacks the plugin, so each file adopts only what it can.
    const own = (await this.plain.calculateConfigForFile(filePath)) as FileConfig;
    if (hasTypes(own) && !this.isWatching) watchProjectServices();
    this.isWatching ||= hasTypes(own);
    const { plugins = [] } = own;
    const loaded = Array.isArray(plugins) ? (plugins as string[]) : Object.keys(plugins);
    const adopted = Object.keys(this.setup.rules).filter((ruleId) => [undefined, ...loaded].includes(pluginOf(ruleId)));
    const config = (await this.engineWith(adopted).calculateConfigForFile(filePath)) as FileConfig;
    const overridden = adopted.filter((ruleId) => isOn(own.rules?.[ruleId]));
    const result = await this.lintWith(adopted, overridden, filePath, text);
    if (result.kind === 'linted')
      result.messages = result.messages.map((message) => keepingForOtherConfigs(message, own));
    return { result, isLocal: readsOneFile(config) && (overridden.length === 0 || readsOneFile(own)) };
  }

  /** What the repo's own lint counts as errors. Adopting a rule that it has too can change the severity and the options. */
  private async ownErrors(
    { messages }: ESLint.LintResult,
    adopted: string[],
    overridden: string[],
    filePath: string,
    text: string,
  ): Promise<Linter.LintMessage[]> {
    // A comment in the file can turn a rule on, too.
    const differs =
      overridden.length > 0 || adopted.some((ruleId) => text.includes(ruleId) && /\/\*\s*eslint\s/.test(text));
    const own = differs
      ? ((await this.plain.lintText(text, { filePath }))[0]?.messages ?? [])
      : messages.filter(({ ruleId }) => !adopted.includes(ruleId ?? ''));
    return own.filter(({ severity, ruleId }) => severity === 2 && ruleId !== null);
  }

  private async lintWith(
    adopted: string[],
    overridden: string[],
    filePath: string,
    text: string,
  ): Promise<Results['lint']> {
    const engine = this.engineWith(adopted);
    const results = await engine.lintText(text, { filePath }).catch((error: Error) => error);
    if (results instanceof Error) return { kind: 'failed', why: `a rule crashed: ${results.message.split('\n')[0]}` };
    const [result] = results;
    if (!result) return { kind: 'ignored' };
    const fatal = result.messages.find((message) => message.fatal);
    if (fatal)
      return { kind: 'failed', why: `${fatal.message.split('\n')[0]}${fatal.line ? ` (line ${fatal.line})` : ''}` };

    // With an eslintrc config, an unknown rule is a message and not an error.
    const unknown = result.messages.find(
      ({ ruleId, message }) => adopted.includes(ruleId ?? '') && message.startsWith('Definition for rule '),
    );
    if (unknown) throw new Error(`there is no rule "${unknown.ruleId}"`);

    const own = await this.ownErrors(result, adopted, overridden, filePath, text);
    const unmatched = groupBy(own, placeOf);
    const ownErrors = Object.fromEntries(
      [...groupBy(own, ({ ruleId }) => ruleId!)].map(([ruleId, { length }]) => [ruleId, length]),
    );
    const isOwnError = result.messages.map((message) => unmatched.get(placeOf(message))?.pop() !== undefined);
    const meta = engine.getRulesMetaForResults(results);
    const messages = result.messages.flatMap(
      (
        { ruleId: given, message, severity, line, column, endLine, endColumn, fix, suggestions = [] },
        index,
      ): LintMessage[] => {
        // Only the repo's own config can say that a comment is unused.
        const isUnused =
          given === null &&
          UNUSED_COMMENT_MESSAGE.test(message) &&
          this.setup.config !== 'none' &&
          !overridden.some((rule) => message.includes(`'${rule}'`));
        const ruleId = isUnused ? UNUSED_COMMENT : given;
        // Comments that name an unknown rule are not debt in the code.
        if (ruleId === null || message.startsWith('Definition for rule ')) return [];
        const layout = meta[ruleId]?.type === 'layout';
        return [
          {
            ruleId,
            message,
            severity: severity === 1 ? 'warning' : 'error',
            line,
            column,
            endLine,
            endColumn,
            fix,
            suggestions: suggestions.map((each) => ({ ...each.fix, name: each.messageId, description: each.desc })),
            layout,
            isOwnError: isOwnError[index],
          },
        ];
      },
    );
    return {
      kind: 'linted',
      messages,
      adopted,
      ownErrors,
      silenced: result.suppressedMessages?.length ?? 0,
      hiddenErrors: [...unmatched.values()].flat().length,
      engine: this.description,
    };
  }
}
