import { expect, test, vi } from 'vitest';
import { openAiAt } from '../../src/model/connection.js';
import { withoutSecrets } from '../../src/syntax/secrets-in-text.js';
import { serve } from '../support/http.js';

const LETTERS = 'qWeRtYuIoPaSdFgHjKlZxCvBnMqWeRtYuI';

test.for([
  ['Stripe', `sk_${'live'}_4${LETTERS}`],
  ['GitLab', `gl${'pat'}-${LETTERS.slice(0, 20)}`],
  ['Hugging Face', `hf_${LETTERS}`],
  ['an unknown issuer', `zq9${LETTERS.slice(0, 12)}41${LETTERS.slice(12, 24)}7xx`],
])('a key of %s does not leave the machine', async ([, key]) => {
  expect(await withoutSecrets(`connect('${key}');\nhf_model_for_long_summaries();`)).toMatch(
    /^connect\('\*\*\*.*\nhf_model_for_long_summaries\(\);$/,
  );
});

test('no OPENAI_ variable reaches a model server', async () => {
  const seen = [];
  const site = await serve((request, response) => (seen.push(request.headers), response.end('{}')));
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Gateway-Key: canary');
  vi.stubEnv('OPENAI_ORG_ID', 'canary');
  await openAiAt(site, undefined)
    .get('/models')
    .finally(() => vi.unstubAllEnvs());
  expect([seen.length, JSON.stringify(seen).includes('canary')]).toEqual([1, false]);
});
