import { expect, test } from 'vitest';
import { locateForge } from '../../src/forge/locate.js';
import { remoteFailure } from '../../src/git/remote-failure.js';
import { sshHostName } from '../../src/git/ssh-host.js';
import { scratch, writeFiles } from '../support/git.js';
import { hasSsh } from '../support/ssh.js';

const URL = 'https://git.test/acme/signed-workflow-denied.git';

test.for([
  [`fatal: unable to access '${URL}/': Could not resolve host: git.test`, 'network', /network/],
  [`fatal: unable to access '${URL}/': The requested URL returned error: 502`, 'network', /network/],
  [`fatal: unable to access '${URL}/': The requested URL returned error: 403`, 'push', /GITHUB_TOKEN/],
  [`fatal: repository '${URL}/' not found`, 'push', /GITHUB_TOKEN/],
  ['remote: Permission to acme/workflow.git denied to bot.', 'push', /GITHUB_TOKEN/],
  ['fatal: SSL certificate problem: self-signed certificate in certificate chain', 'push', /CA file/],
  ['fatal: CONNECT tunnel failed, response 407', 'push', /proxy/],
  ['remote: error: GH007: Your push would publish a private email address.', 'push', /noreply/],
  ["ERROR: The `acme' organization has enabled or enforced SAML SSO.", 'push', /single sign-on/],
  ['git@git.test: Permission denied (publickey).\r\nfatal: Could not read from remote', 'push', /ssh-add/],
  ['Host key verification failed.\r\nfatal: Could not read from remote', 'push', /host key/],
  ['remote: branch nightmend/main is protected from unverified commit 12ab', 'push', /"sign"/],
  ['remote: error: GH013: Repository rule violations found\n- Commit message must match', 'push', /commit.subject/],
])('%j is a failure of the %s', ([stderr, code, remedy]) => {
  expect(remoteFailure('push', 'Refused', URL, { stdout: '', stderr })).toMatchObject({
    code,
    remedy: expect.stringMatching(remedy),
  });
});

test.runIf(hasSsh).for([
  ['git@github-work:acme/shop.git', 'https://api.github.com'],
  ['github-work:acme/shop', 'https://api.github.com'],
  ['git@github.com-Work:acme/shop.git', 'https://api.github.com'],
  ['ssh://git@github-work/acme/shop.git', 'https://api.github.com'],
  ['git@localhost:acme/shop.git', 'https://localhost/api/v3'],
])('with SSH aliases, the API of %s is %s', async ([origin, apiUrl]) => {
  const root = scratch();
  writeFiles(root, {
    config: 'Host github-work github.com-Work\nHostName ssh.github.com\nHost localhost\nHostName ssh.git.test\n',
  });
  const lookUp = (name) => sshHostName({ root, sshCommand: 'ssh -F config' }, name);
  expect(await locateForge({ kind: 'github' }, [origin], lookUp)).toMatchObject({ apiUrl, repo: 'acme/shop' });
});
