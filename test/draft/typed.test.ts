import { expect } from 'vitest';
import { summarise } from '../../src/report/summary.js';
import { fates, fixable, fixed, lintDraft } from '../support/repo.js';
import { slowTest } from '../support/slow.js';
import { createTypedRepo } from '../support/typed-repo.js';

const fixedIn = (night) => fates(night).filter((fate) => fate.endsWith('fixed'));

slowTest(
  'an unticked return type goes, the one that shared its import is made again, and a tick brings it back',
  async () => {
    const functions = (first, second) =>
      `export function first()${first} {\n  return guest;\n}\n\nexport function second()${second} {\n  return guest;\n}\n`;
    const repo = await createTypedRepo(['explicit-function-return-type', 'no-unused-vars'], {
      'user.ts': 'export interface User {\n  name: string;\n}\n',
      'guest.ts':
        "import type { User } from './user';\n\nexport const guest: User = { name: '' };\nexport const spare = 1;\n",
      'page.ts': `import { guest, spare } from './guest';\n\n${functions('', '')}`,
    });
    expect(summarise(await repo.runNight())).toMatch(/kinds +2 types, 1 imports/);
    const whole = repo.inDraft('page.ts');
    repo.pushToDraft({ 'page.ts': `${whole}// Mine.\n` });

    await repo.untick('`first`');
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect(repo.inDraft('page.ts')).toBe(`${whole.replace('first(): User', 'first()')}// Mine.\n`);

    await repo.tick('explicit-function-return-type');
    expect(fixedIn(await repo.runNight())).toEqual(['first fixed']);
    expect(repo.inDraft('page.ts')).toBe(`${whole}// Mine.\n`);
  },
);

slowTest(
  "look-alike `any`s: a person's revert declines only that one, and the report's id allows it again",
  async () => {
    const code = (first, second) =>
      `export function sum(a: number): number {\n  const total = a${first};\n  const more = a${second};\n  return total + more;\n}\n`;
    const repo = await createTypedRepo(['no-explicit-any'], { 'a.ts': code(' as any', ' as any') });
    await repo.runNight();
    expect(repo.inDraft('a.ts')).toBe(code('', ''));
    repo.pushToDraft({ 'a.ts': code('', ' as any') });

    const night = await repo.runNight();
    expect([fates(night), (await repo.draft()).title]).toEqual([['sum declined'], 'nightmend: 1 ESLint fix in 1 file']);
    repo.loseState();
    expect(fates(await repo.runNight({ reconsider: [night.findings[0].id] }))).toEqual(['sum fixed']);
    expect(repo.inDraft('a.ts')).toBe(code('', ''));
  },
);

slowTest(
  'a type that cleared suppressed findings in a file it did not edit is unticked, and the lint passes',
  async () => {
    const suppressions = {
      'api.ts': { '@typescript-eslint/no-explicit-any': { count: 1 } },
      'page.ts': { '@typescript-eslint/no-unsafe-member-access': { count: 1 } },
    };
    const repo = await createTypedRepo(
      ['no-explicit-any', 'no-unsafe-member-access', 'curly'],
      {
        'api.ts': "export const settings: any = { name: 'shop' };\n",
        'page.ts': "import { settings } from './api';\n\nexport const title = settings.name;\n",
        'other.ts': fixable('one').replace('(a)', '(a: string)'),
        'eslint-suppressions.json': JSON.stringify(suppressions, null, 2),
      },
      { scope: 'backlog' },
    );
    // The change reaches page.ts before the backlog does.
    repo.tag('v2.0.0');
    repo.pushToBase({ 'api.ts': "export const settings: any = { name: 'store' };\n" });
    await repo.runNight();
    expect(repo.inDraft('eslint-suppressions.json')).toBe('{}\n');
    expect((await repo.draft()).body).toMatch(/`api.ts:1`.*changes types, inferred; clears 2 findings/);

    await repo.untick('`api.ts:1`');
    expect((await repo.runNight()).draft.action).toBe('appended');
    expect([JSON.parse(repo.inDraft('eslint-suppressions.json')), lintDraft(repo)]).toEqual([
      suppressions,
      { code: 0, findings: [] },
    ]);
    expect(repo.inDraft('other.ts')).toBe(fixed('one').replace('(a)', '(a: string)'));
  },
);
