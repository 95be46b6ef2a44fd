import { expect, test } from 'vitest';
import { createCheckout, eslintConfig, fates } from '../support/repo.js';

const CODE = 'export function has(a, b) {\n  return Object.prototype.hasOwnProperty.call(a, b);\n}\n';

test('a built-in is written only where the oldest runtime has it', async () => {
  const manifests = {
    a: { engines: { node: '>=14' } },
    b: { engines: { node: '>=18' } },
    c: { browserslist: ['ie 11'] },
  };
  const files = Object.entries(manifests).flatMap(([folder, manifest]) => [
    [`${folder}/package.json`, manifest],
    [`${folder}/has.js`, CODE],
  ]);
  const repo = createCheckout(
    { ...Object.fromEntries(files), 'eslint.config.mjs': eslintConfig(['prefer-object-has-own']) },
    { checks: [], sandbox: 'off' },
  );
  const night = await repo.runNight();
  expect(fates(night)).toEqual(['has no-evidence', 'has fixed', 'has no-evidence']);
  expect(night.findings[0].detail).toMatch(
    /Object\.hasOwn, which older runtimes lack, and package.json allows Node 14/,
  );
});
