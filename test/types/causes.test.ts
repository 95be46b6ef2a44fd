import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { connectEditor } from '../support/mcp.js';
import { createTypedCheckout, dryRun, testUnderProposals } from '../support/proposals.js';
import { runCli } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { typedEslintConfig } from '../support/typed-project.js';

const RULES = [
  'no-explicit-any',
  'no-unsafe-member-access',
  'no-unsafe-assignment',
  'no-unsafe-argument',
  'no-unsafe-call',
  'no-unsafe-return',
];
const FILES = {
  'package.json': { private: true },
  'eslint.config.mjs': typedEslintConfig(
    RULES.map((rule) => `ts/${rule}`),
    { typed: true, more: "{ ignores: ['*.mjs'] }" },
  ),
  'api.ts': `export interface Row { id: number }
export interface components { schemas: { Case: { id: number; theme: string; owner: { name: string } | null }; CaseCreate: { id: number; theme: string }; CaseData: { id: number; theme: string; owner: string }; Task: { id: number; due: string } } }
export declare function get<T>(url: string): T;
export declare function show(rows: Row[]): void;
export declare function table(columns: object[]): void;
`,
  'table.d.ts': 'declare namespace Table { type Sorting = { column: string; order: number } }\n',
  'use.ts': "import type { Row } from './api';\nexport type Rows = Row[];\n",
};
const same = { effect: 'same' };
const IMPORT = "import { table } from './api';«→\nimport type { components } from './api';»\n";
const CASE = "«any→components['schemas']['Case']»";

// prettier-ignore
const night = testUnderProposals([
  ['a value that is handed to a declared type', "import { get, show } from './api';«→\nimport type { Row } from './api';»\nexport function f() {\n  const page = get<{ rows: «any→Row»[] }>('/a');\n  show(page.rows);\n}", { label: 'claimed' }],
  ['several on one path', "import { get, show } from './api';«→\nimport type { Row } from './api';»\nexport function f() {\n  const page = get<{ rows: «any→Row»[] }>('/a');\n  const kept: «any→Row»[] = page.rows;\n  show(kept);\n}"],
  ['the callbacks of a table of cases', `${IMPORT}export const f = () => table([{ render: (_: 1, row: ${CASE}) => [row.id] }, { render: (_: 1, row: ${CASE}) => [row.theme] }]);`, same],
  ['both sides of a comparison of cases', `${IMPORT}export const f = () => table([{ sorter: (a: ${CASE}, b: ${CASE}) => a.id - b.id + a.theme.length }]);`, same],
  ['a type in a namespace', 'export const f = (sorting: «any→Table.Sorting») => [sorting.column, sorting.order];', same],
  ['nothing stands out', "import { table } from './api';\nexport const f = () => table([{ render: (one: any) => [one.id] }]);", { left: /./ }],
  ['a case that may have no owner', "import { table } from './api';\nexport const f = () => table([{ render: (row: any) => [row.theme, row.owner.name] }]);", { left: /./ }],
  ['no type has the keys', "import { table } from './api';\n«→\nexport interface Parcel {\n  width: number;\n  height: number;\n}\n\n»export const f = () => table([{ size: (parcel: «any→Parcel») => parcel.width * parcel.height }]);", same],
], { files: FILES, config: { accept: 'all' } });

test('a proposed type names its rivals, and one that only a missing value stops shows a likely bug', async () => {
  const { proposals, findings, draft } = await night();
  expect(proposals[0]).toMatchObject({
    origin: 'types',
    sentence: expect.stringMatching(/are `Case`s.*also in .*`CaseCreate`/),
  });
  expect(findings.flatMap(({ bug }) => bug ?? [])).toContainEqual(
    expect.stringMatching(/\["Case"\].*'row.owner' is possibly 'null'/),
  );
  expect(draft.body).toMatch(/Likely bugs[^]*possibly 'null'/);
});

slowTest('an agent takes the top cause from list_tasks and clears it, once a person has approved', async () => {
  const reads = (name) => `import { env } from './env';\nexport const ${name} = () => [env.host, env.port];\n`;
  const repo = createTypedCheckout({
    ...FILES,
    'env.ts': "export const env: any = JSON.parse('{}') as object;\n",
    'a.ts': reads('a'),
    'b.ts': reads('b'),
    'c.ts': "import ws from 'ws';\nexport const c = () => [ws.open, ws.close];\n",
    'd.ts': "import gone from 'gone';\nexport const d = () => [gone.open];\n",
    'node_modules/ws/index.js': '',
  });
  await dryRun(repo);
  const { stdout } = await runCli(['tasks', repo.dir], repo.environment());
  expect(stdout).toMatch(
    /`env` is untyped, at `env.ts:1`: 7 findings\n- `ws` has no types; install `@types\/ws`.*: 3 findings\n- `gone` cannot be found; install it/,
  );

  const { call } = await connectEditor(repo);
  const [{ file }] = (await call('list_tasks', {})).causes;
  const { hash } = await call('read_file', { path: file });
  const edits = [
    {
      path: file,
      hash,
      old: ": any = JSON.parse('{}') as object",
      new: " = JSON.parse('{}') as { host: string; port: number }",
    },
  ];
  expect((await call('propose_edits', { edits: [{ ...edits[0], hash: '0' }], approved: true })).text).toContain(
    'is not that of env.ts',
  );
  expect((await call('propose_edits', { edits })).text).toMatch(/^REFUSED.*need a person's decision/);
  expect((await call('propose_edits', { edits, approved: true })).cleared).toHaveLength(7);
  expect(fs.readFileSync(path.join(repo.dir, file), 'utf8')).toContain('as { host: string; port: number }');
  expect(fs.readFileSync(path.join(repo.home, 'logs/nightmend-mcp.log'), 'utf8')).toContain('"approvedByPerson":true');
});
