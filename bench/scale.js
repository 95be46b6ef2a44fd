// How the processor time of a night without limits grows with the project. Usage: node bench/scale.js [SMALL] [LARGE]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const PROJECT = path.join(import.meta.dirname, '..');
const sizes = [Number(process.argv[2] ?? 200), Number(process.argv[3] ?? 2000)];

/** Each module imports the one before it in its folder of ten, and has one finding for each of three kinds of change. */
const moduleText = (n) => `import { label, type Row } from '../shared';
${n % 10 > 0 ? `import { total${n - 1} } from './m${n - 1}';\n` : ''}import { unused } from '../shared';

export function total${n}(rows: Row[]): number {
  let sizes = rows.map((row: any) => row.size + ${n});
  return sizes.length${n % 10 > 0 ? ` + total${n - 1}(rows)` : ''} + label(rows[0]!).length;
}
`;

function generate(dir, size) {
  const files = {
    'package.json': '{ "private": true, "type": "module" }',
    '.gitignore': 'node_modules',
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'preserve', lib: ['es2022'], types: [], noEmit: true },
      include: ['src'],
    }),
    'eslint.config.js': `import ts from 'typescript-eslint';
export default [{ ignores: ['*.js'] }, ...ts.configs.recommendedTypeChecked, { languageOptions: { parserOptions: { projectService: true } } }];`,
    'src/shared.ts':
      'export interface Row { size: number }\nexport const label = (row: Row): string => `${row.size}`;\nexport const unused = 1;\n',
  };
  for (let n = 0; n < size; n += 1) files[`src/d${Math.floor(n / 10)}/m${n}.ts`] = moduleText(n);
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text);
  }
  fs.mkdirSync(path.join(dir, 'node_modules'));
  for (const name of ['eslint', 'typescript', 'typescript-eslint'])
    fs.symlinkSync(path.join(PROJECT, 'node_modules', name), path.join(dir, 'node_modules', name));
  for (const step of [
    'init --quiet',
    'add --all',
    '-c user.name=a -c user.email=a@example.invalid commit --quiet --message=Work',
  ])
    execFileSync('git', step.split(' '), { cwd: dir });
}

/** Seconds of processor time, with every child's. */
function timeNight(size) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'nightmend-scale-'));
  const [dir, home] = ['repo', 'home'].map((name) => path.join(scratch, name));
  fs.mkdirSync(home);
  generate(dir, size);
  const limits = { changedLinesPerNight: null, changedLinesPerDraft: null, minutes: null };
  fs.writeFileSync(path.join(home, 'config.json'), JSON.stringify({ limits, checks: [], sandbox: 'off' }));
  const night = [
    process.execPath,
    path.join(PROJECT, 'dist/src/cli/main.js'),
    'run',
    dir,
    '--dry-run',
    '--all',
    '--no-model',
    '--json',
  ];
  const { stdout, stderr } = spawnSync('bash', ['-c', 'TIMEFORMAT="%U %S"; time "$@"', 'bash', ...night], {
    env: { ...process.env, NIGHTMEND_HOME: home },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  fs.rmSync(scratch, { recursive: true });
  const { findings } = JSON.parse(stdout);
  const seconds = stderr
    .trim()
    .split('\n')
    .at(-1)
    .split(' ')
    .reduce((sum, part) => sum + Number(part), 0);
  console.log(
    `${size} files: ${seconds.toFixed(0)} s, ${findings.filter(({ status }) => status === 'fixed').length} of ${findings.length} findings fixed`,
  );
  return seconds;
}

const [small, large] = sizes.map(timeNight);
console.log(`${sizes[1] / sizes[0]} times the files take ${(large / small).toFixed(1)} times as long`);
