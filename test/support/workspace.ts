import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { fixBodies } from '../../src/engine/fix-bodies.js';
import { editsIn } from '../../src/changes/change-set.js';
import { TRUSTED_RULES } from '../../src/recipes/all-rules.js';

import { editAround } from '../../src/syntax/edits.js';
import { Grader } from '../../src/evidence/grader.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { Compiler } from '../../src/compiler/compiler.js';
import { BODY } from '../../src/kinds/body/kind.js';
import { Formatter } from '../../src/sources/formatter/formatter.js';
import { Linters } from '../../src/sources/linters.js';
import { RepoFiles } from '../../src/mcp/repo-files.js';
import { CodeSearch } from '../../src/search/code-search.js';
import { Deadline } from '../../src/system/deadline.js';
import { DiskCache } from '../../src/system/disk-cache.js';
import { PROJECT, writeFiles } from './git.js';

// Stands in for Svelte's parser: it lints the script, with the markup blanked out.
const SVELTE = `{ files: ['**/*.svelte'], languageOptions: { parser: { parseForESLint: (text, options) =>
  ts.parser.parseForESLint(text.replace(/<script.*?>|<\\/script>.*/g, (tag) => ' '.repeat(tag.length)), options) } } }`;
// A plugin's rule that calls itself layout, and whose fix changes a number.
const PLUGIN = `{ plugins: { house: { rules: { spacing: { meta: { type: 'layout', fixable: 'whitespace' }, create: (context) => ({
  'Literal[value=1]': (node) => context.report({ node, message: 'Bad spacing.', fix: (fixer) => fixer.replaceText(node, '2') }) }) } } } } }`;
const CONFIG = `import ts from 'typescript-eslint';
export default [
  ${SVELTE},
  ${PLUGIN},
  { files: ['**/*.{js,jsx}'], languageOptions: { sourceType: 'commonjs', parserOptions: { ecmaFeatures: { jsx: true } } } },
  { files: ['**/*.ts'], languageOptions: { parser: ts.parser }, plugins: { '@typescript-eslint': ts.plugin } },
];`;

const TSCONFIG = {
  compilerOptions: {
    strict: true,
    noImplicitAny: false,
    noImplicitThis: false,
    target: 'es2022',
    lib: ['es2022'],
    types: [],
    moduleDetection: 'force',
    experimentalDecorators: true,
  },
  files: ['typed.ts'],
};

export function openTools(root, files) {
  const site = { root, tracked: files, rules: {} };
  const compiler = new Compiler({ root, files });
  return { linters: new Linters(site), formatter: new Formatter(site), grader: new Grader(), compiler };
}

export function closeTools(tools) {
  return Promise.all(Object.values(tools).map((tool) => tool.close()));
}

/** One real ESLint and one grader for a test file. Each sample names its rules in a comment on its last line. */
export function useWorkspaces({ prettier = false } = {}) {
  let root, tools;
  let samples = 0;
  beforeAll(async () => {
    root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-test-')));
    writeFiles(root, {
      'eslint.config.mjs': CONFIG,
      'node_modules/.keep': '',
      'tsconfig.json': TSCONFIG,
      'typed.ts': '',
    });
    for (const name of ['typescript-eslint', ...(prettier ? ['prettier'] : [])])
      fs.symlinkSync(path.join(PROJECT, 'node_modules', name), path.join(root, 'node_modules', name));
    tools = openTools(root, ['eslint.config.mjs', 'tsconfig.json', 'typed.ts']);
  });
  afterAll(async () => {
    await closeTools(tools);
    fs.rmSync(root, { recursive: true });
  });

  return async function open(code, rules, { extension = 'js', budget, declined, ...given } = {}) {
    // The compiler knows one file, which each sample in TypeScript stands in for.
    const file = extension === 'ts' ? 'typed.ts' : `sample${(samples += 1)}.${extension}`;
    const settings = Array.isArray(rules) ? Object.fromEntries(rules.map((rule) => [rule, 1])) : rules;
    const footer = `\n/* eslint ${JSON.stringify(settings).slice(1, -1)} */\n`;
    writeFiles(root, { [file]: code + footer });
    const defaults = {
      threshold: 10,

      flagOnlyRules: [],
    };
    const trustedRules = [...TRUSTED_RULES, ...(given.trustedRules ?? [])];
    const workspace = new Workspace(root, { ...defaults, ...given, trustedRules }, tools, {
      budget,
      overlay: new Map(extension === 'ts' ? [[file, code + footer]] : []),
    });
    workspace.isDeclined = ({ id, anchor }) => [id, anchor].some((name) => declined?.includes(name));
    const skipped = await workspace.open(file);
    if (skipped) throw new Error(skipped);
    const text = () => workspace.file(file).text.replace(footer, '');
    const refusals = () => workspace.file(file).initial.flatMap(({ id }) => workspace.refusalOf(id) ?? []);
    return {
      workspace,
      tools,
      refusals,
      file,
      text,
      reasons: () => refusals().map(({ reason }) => reason),
      async autofix() {
        await fixBodies(workspace, [file], { deadline: new Deadline(Infinity) }, ['fixers']);
        return text();
      },
      async fixWithoutModel() {
        await fixBodies(workspace, [file], { deadline: new Deadline(Infinity) });
        return text();
      },
      /** The verdict on the model's turning the sample into this text. */
      async rewrite(after) {
        const [target] = workspace.stateOf(file).findings;
        if (!target) throw new Error('The sample has no finding.');
        const [verdict] = (
          await workspace.submit([
            {
              kind: BODY,
              edits: editsIn(file, [editAround(text(), after)]),
              target,
              by: 'model',
              tool: 'replace_function',
            },
          ])
        ).values();
        return verdict;
      },
    };
  };
}

/** The tools' view of a sample and some other files beside it. */
export function toolboxOn({ workspace, file }, { others = [], checks = { commands: [] } } = {}) {
  const search = new CodeSearch(new DiskCache());
  return {
    workspace,
    files: new RepoFiles({
      root: workspace.root,
      list: async () => [file, ...others],
      textOf: (name) => workspace.file(name)?.text,
    }),
    search: async () => search,
    withChecks: (use) => use(checks),
  };
}
