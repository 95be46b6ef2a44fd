import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { quoteForShell } from '../system/command.js';
import { RunError } from '../system/errors.js';
import { TimeoutError } from '../system/time-limit.js';
import type { Checkout } from './checkout.js';
import type { Clone } from './clone.js';
import type { Git } from './git.js';

/** A key on a security token, or an agent that asks for approval, waits for a person in a way that no flag turns off. */
const LONGEST_MS = 30_000;
const NO_PROMPT = { SSH_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'force' };
const REMEDY =
  'The key must sign without a prompt: load an SSH key into ssh-agent, or use a key without a passphrase. Name it in git\'s "user.signingKey", with "gpg.format" set to "ssh" for an SSH key. Or set "commit.sign" to false.';

/** The checkout's own, so that a key set for this repo or by `includeIf` counts. */
async function signingConfig({ git, root }: Checkout): Promise<Record<string, string>> {
  const rows = (await git.lookUp(['config', '-z', '--get-regexp', String.raw`^(gpg\.|user\.signingkey$)`])) ?? '';
  const config: Record<string, string> = Object.fromEntries(
    [...rows.matchAll(/([^\0\n]+)\n([^\0]*)/g)].map(([, key, value]) => [key, value]),
  );
  const key = config['user.signingkey'];
  if (key && config['gpg.format'] === 'ssh' && !/^(~|key::|ssh-)/.test(key))
    config['user.signingkey'] = path.resolve(root, key);
  return config;
}

/** Makes commits with the owner's SSH or GPG signature, and fails where the key would ask for anything. */
export class Signer {
  private constructor(
    private readonly git: Git,
    private readonly wrapper: { file: string; script: string },
  ) {}

  static async open(clone: Clone, checkout: Checkout): Promise<Signer> {
    const { 'gpg.program': legacy, ...config } = await signingConfig(checkout);
    const gpg = config['gpg.openpgp.program'] ?? legacy ?? 'gpg';
    // git passes gpg no options of ours, and gpg-agent would open a passphrase window.
    const wrapper = {
      file: path.join(clone.root, '.git/nightmend-gpg'),
      script: `#!/bin/sh\nexec ${quoteForShell(gpg)} --batch --no-tty --pinentry-mode error "$@"\n`,
    };
    const { GNUPGHOME } = process.env;
    const git = clone.git.with({
      config: { ...config, 'gpg.openpgp.program': wrapper.file },
      env: { ...NO_PROMPT, ...(GNUPGHOME && { GNUPGHOME }) },
      longestMs: LONGEST_MS,
    });
    return new Signer(git, wrapper);
  }

  async commitTree(tree: string, parents: string[], message: string): Promise<string> {
    // Written anew each time, since the repo's code has run in this clone, perhaps unconfined.
    await writeFile(this.wrapper.file, this.wrapper.script, { mode: 0o700 });
    const args = ['commit-tree', '-S', tree, ...parents.flatMap((parent) => ['-p', parent])];
    const { code, stdout, stderr } = await this.git.attempt(args, message).catch((error: unknown) => {
      if (!(error instanceof TimeoutError)) throw error;
      return { code: 1, stdout: '', stderr: 'the signing program gave no answer, and may be waiting for a person.' };
    });
    if (code !== 0) throw new RunError('sign', `A commit could not be signed: ${stderr}`, REMEDY);
    return stdout.trim();
  }

  /** Throws unless the key signs now. */
  async check(commit: string): Promise<void> {
    await this.commitTree(`${commit}^{tree}`, [], 'A test of the signing key');
  }
}
