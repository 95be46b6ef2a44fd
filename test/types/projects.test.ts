import fs from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { Compiler } from '../../src/compiler/compiler.js';
import { commitFiles, git, writeFiles } from '../support/git.js';
import { createCheckout, fates, linkPackages } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import * as typed from '../support/typed-project.js';

const { tsconfig } = typed;
const FIXED = 'export function size() { const list«: any→» = [1]; return list.length; }';
const cannotVouch = (why) => new RegExp(`^no-evidence: The compiler cannot check.*${why}`);

// prettier-ignore
const SAMPLES = typed.namedSamples([
  ['a referenced project, beside a syntax error', FIXED, { file: 'app/size.ts', label: 'inferred' }],
  ['the syntax error hides no type error', 'export function size() { const list: any = [1]; return list * 2; }', { file: 'app/*.ts', left: /^adds-type-error/ }],
  ['a caller in another project would break', 'export function count(): any { return 1; }', { file: 'app/count.ts', left: /^adds-type-error/ }],
  ['a caller in unchecked JavaScript passes something else', "export function upper(text: any) { return encodeURI(text); }", { file: 'app/upper.ts', left: /^no-evidence: .*the caller in app.old.js/ }],
  ['a file in no project', typed.before(FIXED), { file: 'scripts/*.ts', left: cannotVouch('no tsconfig includes it') }],
  ['a loose project', FIXED, { file: 'loose/*.ts' }],
  ['a read would turn into an implicit any', 'export function pick(key: string) { const sizes: any = { s: 1 }; return sizes[key]; }', { file: 'loose/*.ts', left: /^adds-type-error/ }],
  ['decorator metadata', `
    declare const Get: MethodDecorator;
    export class Users { @Get find(id: any) { return encodeURI(id); } }`, { file: 'loose/*.ts', left: cannotVouch('a decorator may turn this type into running code') }],
]);

slowTest(
  'a night finds each project, says where the compiler cannot vouch, and asks it nothing the second time',
  async () => {
    const repo = createCheckout(
      {
        'eslint.config.mjs': typed.typedEslintConfig(['ts/no-explicit-any'], {
          more: "{ ignores: ['app/broken.ts'] }",
        }),
        'tsconfig.json': { files: [], references: [{ path: 'tsconfig.app.json' }, { path: 'tsconfig.spec.json' }] },
        'tsconfig.app.json': tsconfig({ allowJs: true }, { include: ['app'] }),
        'tsconfig.spec.json': tsconfig({}, { include: ['spec'] }),
        'loose/tsconfig.json': tsconfig({ strict: false, experimentalDecorators: true, emitDecoratorMetadata: true }),
        'app/broken.ts': 'export const = ;\n',
        'app/old.js': "import { upper } from './upper';\nupper(5);\n",
        'spec/count.ts': "import { count } from '../app/count';\nexport const text: string = count();\n",
        ...typed.filesOf(SAMPLES),
      },
      { checks: [], sandbox: 'off' },
    );
    typed.linkTypedPackages(repo.dir);
    const closing = vi.spyOn(Compiler.prototype, 'close');
    onTestFinished(() => closing.mockRestore());
    const night = async () => ({ ...(await repo.runNight()), children: closing.mock.contexts.at(-1).workers.size });

    const [first, second] = [await night(), await night()];

    expect([first.children > 0, second.children]).toEqual([true, 0]);
    expect([second.findings, second.patch]).toEqual([first.findings, first.patch]);
    writeFiles(repo.root, { 'night.patch': first.patch });
    git(repo.dir, 'apply', '../night.patch');
    for (const sample of SAMPLES)
      typed.expectOutcome(sample, fs.readFileSync(`${repo.dir}/${sample.file}`, 'utf8'), first.findings);
  },
);

function createTyped(files, rules, { config = {}, packages = [] } = {}) {
  const eslint = typed.typedEslintConfig(rules);
  const all = { 'eslint.config.mjs': eslint, 'tsconfig.json': tsconfig(), ...files };
  const repo = createCheckout(all, { checks: [], sandbox: 'off', ...config });
  linkPackages(repo, 'typescript-eslint', ...packages);
  return repo;
}

slowTest('a file that is nested too deeply for the compiler costs no other file its fixes', async () => {
  const deep = `export const deep = ${'['.repeat(3000)}${']'.repeat(3000)};\n`;
  const repo = createTyped({ 'deep.ts': deep, 'size.ts': typed.before(FIXED) }, ['ts/no-explicit-any']);
  expect(fates(await repo.runNight())).toEqual(['size fixed']);
});

slowTest.for([
  [
    '7.1.0',
    { lib: ['es2099'], target: 'es2099' },
    'export async function size() { const list: any = await Promise.resolve([1]); return list.length; }',
    'fixed',
  ],
  [
    '4.9.5',
    { strict: undefined, module: 'commonjs' },
    'export function size(key: string) { const all: any = { s: 1 }; return all[key]; }',
    'adds-type-error',
  ],
  ['7.1.0', { module: 'es2099x' }, typed.before(FIXED), 'no-evidence'],
])('our TypeScript stands in for %s with %j', async ([version, options, code, fate]) => {
  const repo = createTyped({ 'tsconfig.json': tsconfig(options), 'size.ts': code }, ['ts/no-explicit-any']);
  writeFiles(repo.dir, { 'node_modules/typescript/package.json': { name: 'typescript', version } });
  expect(fates(await repo.runNight())).toEqual([`size ${fate}`]);
});

slowTest('the compiler says whether a value of an imported type is a primitive', async () => {
  const repo = createTyped(
    {
      'types.ts': 'export interface Day { valueOf(): number }\nexport interface Visit { name: string; start: Day }\n',
      'a.ts':
        "import type { Visit } from './types';\nexport function name(visit: Visit) { return 'by ' + visit.name; }\nexport function start(visit: Visit) { return 'after ' + visit.start; }\n",
    },
    ['prefer-template'],
  );
  const night = await repo.runNight();
  expect(fates(night)).toEqual(['name fixed', 'start no-evidence']);
  expect(night.findings[1].detail).toMatch(/visit\.start is a primitive/);
});

slowTest('a change that only svelte-check can confirm is made where that confirms it', async () => {
  const narrowing = (name) =>
    `export function ${name}(value: any) {\n  return typeof value === 'string' ? '' : value;\n}\n`;
  const files = {
    'package.json': { private: true, type: 'module', scripts: { check: 'svelte-check --tsconfig ./tsconfig.json' } },
    'tsconfig.json': tsconfig({ verbatimModuleSyntax: true }, { include: ['*.ts', '*.svelte'] }),
    'a.ts': narrowing('shown'),
    'b.ts': narrowing('read'),
    'Card.svelte': `<script lang="ts">\nimport { shown } from './a';\nimport { read } from './b';\nconst old: number = '';\n</script>\n{shown(old)} {read(1).title}\n`,
  };
  const repo = createTyped(files, ['ts/no-explicit-any'], {
    config: { checks: undefined },
    packages: ['svelte', 'svelte-check', 'typescript'],
  });
  fs.mkdirSync(`${repo.dir}/node_modules/.bin`);
  fs.symlinkSync('../svelte-check/bin/svelte-check', `${repo.dir}/node_modules/.bin/svelte-check`);
  const night = await repo.runNight();
  expect(fates(night)).toEqual(['shown fixed', 'read fails-checks']);
  expect(night.checks).toContainEqual({ command: 'npm run check', outcome: 'no-new-errors' });

  commitFiles(repo.dir, { 'package.json': { ...files['package.json'], scripts: { check: 'false && svelte-check' } } });
  const { findings } = await repo.runNight();
  expect(findings.map(({ detail }) => detail)).toEqual(
    Array(2).fill(expect.stringMatching(/^Only npm run check reads/)),
  );
});
