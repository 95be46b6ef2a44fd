import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { environmentWithoutSecrets, registerSecret } from '../system/secrets.js';
import type { ForgeAddress } from './locate.js';

/** The token that GitHub's CLI holds for this very host, if it is installed and logged in there. */
export async function tokenFromGh({ kind, apiUrl }: ForgeAddress): Promise<string | undefined> {
  if (kind !== 'github') return undefined;
  const host = new URL(apiUrl).host.replace(/^api\.(?=github\.com$|.*\.ghe\.com$)/, '');
  const asked = promisify(execFile)('gh', ['auth', 'token', '--hostname', host], {
    env: environmentWithoutSecrets(),
    timeout: 15_000,
  });
  const token = await asked.then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
  registerSecret(token);
  return token;
}
