import { expect } from 'vitest';
import { calls, says, startModel } from '../support/model.js';
import { createRepo, eslintConfig } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { after, before, linkTypedPackages, tsconfig, typedEslintConfig } from '../support/typed-project.js';

const FILES = {
  'people.ts': `export interface Contact { email: string }
export interface Customer extends Contact { orders: number }
export interface Supplier extends Contact { terms: string }
export interface Letter { email: string }
export declare const [customer, supplier]: [Customer, Supplier];
`,
  'existing.ts': `import { customer, supplier } from './people';«→
import type { Contact } from './people';»

const mailTo = (person: «any→Contact») => person.email;
export const all = [mailTo(customer), mailTo(supplier)];
`,
  'named.ts': `export const first = 1;

«→interface Parcel {
  weight: number;
  fragile?: boolean;
  note?: string;
}

»/** What it costs. */
function postage(parcel: «any→Parcel | null») {
  return parcel?.weight;
}
export const costs = [postage({ weight: 1, fragile: true }), postage({ weight: 2, note: 'Hi' }), postage(null)];
`,
  // The judge would refuse any type here, since one caller's value is untyped.
  'untyped.ts': `const size = (box: any) => box.width;
export const sizes = [size({ width: 1, a: 1 }), size(JSON.parse('{}'))];
`,
  // Here the compiler has a shape, but a caller needs the result to be \`any\`.
  'relied-on.ts': `const height = (box: any) => box.height;
export const heights: string[] = [height({ height: 1, a: 1 }), height({ height: 2, b: 1 })];
`,
  'rewrite.ts': `export function close(door: { isOpen: boolean }) {
  «return door.isOpen = false;→door.isOpen = false;
  return false;»
}
`,
};
const MERGED = 'export function finish(task) {\n  «return task.done = true;→task.done = true;\n  return true;»\n}\n';

slowTest('the model gets the work that only it can do, with what it needs to know, and no other', async () => {
  const fence = (code) => says(`\`\`\`\n// Fixed.\n${after(code)}\`\`\``);
  const { baseUrl, requests } = await startModel(({ messages }) => {
    const { content } = messages[1];
    if (content.includes('function close')) return fence(FILES['rewrite.ts']);
    if (content.includes('function finish')) return fence(MERGED);
    const forParcel = messages.length === 2 ? 'Map' : 'Parcel';
    return calls(['name_type', { typeName: content.includes('postage') ? forParcel : 'Contact' }]);
  });
  const rules = {
    'ts/no-explicit-any': 'error',
    'no-return-assign': 'error',
  };
  const repo = await createRepo(
    { 'eslint.config.mjs': eslintConfig(['no-return-assign']), 'merged.js': before(MERGED) },
    { config: { checks: [], model: { baseUrl } } },
  );
  linkTypedPackages(repo.dir);
  await repo.runNight();
  await repo.merge('merge');
  repo.pushToBase({
    'eslint.config.mjs': typedEslintConfig(rules),
    'tsconfig.json': tsconfig(),
    ...Object.fromEntries(Object.entries(FILES).map(([file, code]) => [file, before(code)])),
  });
  requests.length = 0;

  const { findings } = await repo.runNight();

  for (const [file, code] of Object.entries(FILES)) expect(repo.inDraft(file)).toBe(after(code));
  expect(findings.map(({ file, by, typeLabel, reason }) => [file, by ?? reason, typeLabel].join(' ').trim())).toEqual([
    'existing.ts model inferred',
    'named.ts model inferred',
    'relied-on.ts needs-decision',
    'rewrite.ts model',
    'untyped.ts needs-decision',
  ]);
  const [existing, named, again, rewrite, ...rest] = requests.map(({ messages }) => messages.at(-1).content);
  expect(existing).toMatch(/the existing type that says what the value is \(Contact\)/);
  expect([named, again, rest]).toEqual([
    expect.stringContaining('such as Parcel.'),
    expect.stringContaining('"Map" is the name of something else'),
    [],
  ]);
  expect(rewrite).toMatch(/Types: .*door.isOpen: boolean[^]*return task.done = true;[^]*became[^]*task.done = true;/);
  expect(requests.map(({ tools }) => tools?.length)).toEqual([1, 1, 1, undefined]);
  if (!process.env.SLOW_TESTS) return;

  repo.pushToBase({ 'people.ts': `${FILES['people.ts']}export const version = 2;\n` });
  const later = await repo.runNight({ noModel: true });
  expect(repo.inDraft('named.ts')).toBe(after(FILES['named.ts']));
  expect(later.findings.filter(({ status }) => status === 'flagged')).toHaveLength(2);
  expect((await repo.draft()).body).toContain('it chose or named the type');
});
