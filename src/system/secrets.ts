import { createHash, timingSafeEqual } from 'node:crypto';

const known = new Set<string>();

/** From now on, `mask` hides this value and no child of the repo's code receives it. */
export function registerSecret(secret: string | undefined): void {
  // Masking a placeholder such as "x" would garble every message.
  if (secret && secret.length >= 8) known.add(secret);
}

export function mask(text: string): string {
  let masked = text;
  for (const secret of known) masked = masked.replaceAll(secret, '***');
  return masked;
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(given: string, wanted: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(wanted));
}

const SECRET_NAME = /TOKEN|SECRET|PASSW|CREDENTIAL|(^|_)(KEY|APIKEY|PAT|AUTH)($|_)/i;
// These describe nightmend's own process, and would point the repo's tools at it.
const OWN_NAME =
  /^(GIT_(?!SSL_)|NIGHTMEND_|NODE_CHANNEL|NODE_TEST|VITEST|INIT_CWD$|PM2_|pm_|npm_(package|lifecycle|command|config_local_prefix))/;

function isSecretVariable(name: string, value = ''): boolean {
  return SECRET_NAME.test(name) || mask(value) !== value;
}

/** What PM2 may not save. The agent's socket is a path and no secret, though the repo's code must not get it. */
export function isKeptFromPm2(name: string, value?: string): boolean {
  return name !== 'SSH_AUTH_SOCK' && isSecretVariable(name, value);
}

/** The environment for the repo's code: ours, less anything that is or looks like a credential. */
export function environmentWithoutSecrets(): Record<string, string> {
  const entries = Object.entries(process.env).flatMap(([name, value]) =>
    value === undefined || isSecretVariable(name, value) || OWN_NAME.test(name) ? [] : [[name, value] as const],
  );
  return Object.fromEntries(entries);
}
