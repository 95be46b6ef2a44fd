import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ModelRouter } from '../../src/agent/model-routing.js';
import { classifyFindings, reportFindings } from '../../src/engine/findings.js';
import { fixAcrossFiles } from '../../src/engine/fix-across-files.js';
import { FLAG_ONLY_RULES, TRUSTED_RULES } from '../../src/recipes/all-rules.js';
import { Deadline } from '../../src/system/deadline.js';
import { DiskCache } from '../../src/system/disk-cache.js';
import { Workspace } from '../../src/workspace/workspace.js';
import { PROJECT, writeFiles } from './git.js';
import { closeTools, openTools } from './workspace.js';

/** A sample marks each edit that it expects as `«old→new»`. */
const EDIT = /«([^→»]*)→([^»]*)»/g;
export const before = (code) => code.replace(EDIT, '$1');
export const after = (code) => code.replace(EDIT, '$2');

/** Takes a template literal's first line break and its indentation off. */
function dedent(code) {
  const [, indent] = /^\n( *)/.exec(code) ?? [];
  const text = indent === undefined ? code : code.replaceAll(`\n${indent}`, '\n').slice(1).trimEnd();
  return text.endsWith('\n') ? text : `${text}\n`;
}

export function tsconfig(options = {}, more = {}) {
  const basics = { strict: true, target: 'es2022', lib: ['es2022'], types: [], skipLibCheck: true, noEmit: true };
  return { compilerOptions: { ...basics, module: 'preserve', jsx: 'react-jsx', ...options }, ...more };
}

/** typescript-eslint goes by the prefix `ts`. `more` is the text of further entries. */
export function typedEslintConfig(rules, { typed = false, vue = false, more = '' } = {}) {
  const levels = Array.isArray(rules) ? Object.fromEntries(rules.map((rule) => [rule, 'error'])) : rules;
  return `import ts from 'typescript-eslint';
export default [
  { files: ['**/*.{ts,tsx}'], languageOptions: { parser: ts.parser, parserOptions: { projectService: ${typed} } } },
  { files: ['**/*.{js,jsx}'], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  ${vue ? "{ files: ['**/*.vue'], languageOptions: { parser: (await import('vue-eslint-parser')).default, parserOptions: { parser: ts.parser } } }," : ''}
  { plugins: { ts: ts.plugin }, rules: ${JSON.stringify(levels)} },
  ${more}
];\n`;
}

export function linkTypedPackages(root, names = []) {
  for (const name of ['typescript', 'typescript-eslint', ...names]) {
    fs.mkdirSync(path.dirname(path.join(root, 'node_modules', name)), { recursive: true });
    fs.symlinkSync(path.join(PROJECT, 'node_modules', name), path.join(root, 'node_modules', name));
  }
}

/** Samples are rows of a title, the code, and what else is known: `file`, `label`, `kind`, `left`. */
export function namedSamples(rows) {
  return rows.map(([title, code, { file = '*.ts', ...rest } = {}]) => ({
    title,
    file: file.replace('*', title.replace(/\W+/g, '-').replace(/^-|-$/g, '').toLowerCase()),
    code: dedent(code),
    ...rest,
  }));
}

export const filesOf = (samples) => Object.fromEntries(samples.map(({ file, code }) => [file, before(code)]));

/** `left` matches every finding that stays, as `reason: detail`. Without it, none may stay. */
export function expectOutcome({ file, code, left, label, kind }, text, findings) {
  const own = findings.filter((finding) => finding.file === file);
  const flagged = own.flatMap(({ reason, detail = '' }) => (reason ? `${reason}: ${detail}` : []));
  expect.soft(text, flagged.join('\n')).toBe(after(code));
  expect
    .soft(flagged, file)
    .toEqual(left ? (flagged.length ? flagged : [left]).map(() => expect.stringMatching(left)) : []);
  const fixed = own.filter(({ status }) => status === 'fixed');
  if (label) expect([...new Set(fixed.map(({ typeLabel }) => typeLabel))]).toEqual([label]);
  if (kind) expect([...new Set(fixed.map((finding) => finding.kind))]).toEqual([kind]);
}

/**
 * One project, one real ESLint and one real compiler for a test file. All samples are fixed in one call, and each gets
 * a test of its outcome. The function that is returned fixes some of the files again, under other settings.
 */
export function testSamples(rows, { eslint, files = {}, packages = [] }) {
  const samples = namedSamples(rows);
  const all = { 'package.json': { private: true }, 'tsconfig.json': tsconfig(), ...files, ...filesOf(samples) };
  let root, tools, outcome;

  async function fix(names, given = {}) {
    const rules = { flagOnlyRules: FLAG_ONLY_RULES, trustedRules: TRUSTED_RULES };
    const settings = { threshold: 10, moduleLevel: 'types-and-imports', complexFunctions: 'keep', ...rules, ...given };

    const workspace = new Workspace(root, settings, tools, { isSwept: () => true });
    for (const name of names) expect(await workspace.open(name), name).toBeUndefined();
    const found = names.flatMap((name) => classifyFindings({ workspace, cache: new DiskCache() }, name));
    await fixAcrossFiles(workspace, names, { deadline: new Deadline(Infinity) });
    const contents = workspace.contents();
    return {
      findings: reportFindings(workspace, found, (finding) =>
        new ModelRouter(workspace, { unavailable: 'none' }).untried(finding),
      ),
      fixes: workspace.fixes,
      textOf: (name) => contents.get(name) ?? all[name],
    };
  }

  beforeAll(async () => {
    root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-test-')));
    writeFiles(root, { 'eslint.config.mjs': eslint, ...all });
    linkTypedPackages(root, packages);
    tools = openTools(root, ['eslint.config.mjs', ...Object.keys(all)]);
    outcome = await fix(samples.map(({ file }) => file));
  });
  afterAll(async () => {
    await closeTools(tools);
    fs.rmSync(root, { recursive: true });
  });
  for (const sample of samples)
    test(sample.title, () => expectOutcome(sample, outcome.textOf(sample.file), outcome.findings));
  return fix;
}

export const USERS = `export interface User {
  id: number;
  name: string;
}
export type Role = 'admin' | 'guest';
export function findUser(id: number): User {
  return { id, name: 'Ann' };
}
export async function loadUsers(): Promise<User[]> {
  return [findUser(1)];
}
export function greet(user: User): string {
  return user.name;
}
export function roleOf(user: User): Role {
  return user.id ? 'guest' : 'admin';
}
`;

/** Statements on a number `n` that make their function complex. */
export const BRANCHES = 'if (n > 1) n -= 1; '.repeat(10).trim();
