import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Compiler } from '../../src/compiler/compiler.js';
import { git, writeFiles } from '../support/git.js';
import { createCheckout } from '../support/repo.js';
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
    export class Users { @Get find(id: any) { return encodeURI(id); } }`, { file: 'loose/*.ts', left: cannotVouch('emitDecoratorMetadata') }],
]);

test('a night finds each project, says where the compiler cannot vouch, and asks it nothing the second time', async () => {
  const repo = createCheckout(
    {
      'eslint.config.mjs': typed.typedEslintConfig(['ts/no-explicit-any'], { more: "{ ignores: ['app/broken.ts'] }" }),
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
  const night = async () => ({ ...(await repo.runNight()), questions: closing.mock.contexts.at(-1).questions });

  const [first, second] = [await night(), await night()];

  expect([first.questions > 0, second.questions]).toEqual([true, 0]);
  expect([second.findings, second.patch]).toEqual([first.findings, first.patch]);
  writeFiles(repo.root, { 'night.patch': first.patch });
  git(repo.dir, 'apply', '../night.patch');
  for (const sample of SAMPLES)
    typed.expectOutcome(sample, fs.readFileSync(`${repo.dir}/${sample.file}`, 'utf8'), first.findings);
});
