import { RunError } from '../system/errors.js';
import type { GitResult } from './git.js';

export const KEY_REFUSED = /Permission denied \([\w,-]*publickey/;

/** The first that matches counts. Each is a phrase, since the text also holds the names of the repo and its branches. */
const REMEDIES: [RegExp, string][] = [
  [
    /certificate (problem|verif|has expired|subject name)|self[- ]signed certificate|local issuer certificate/i,
    "git does not trust the server's certificate. Name your company's CA file in GIT_SSL_CAINFO and NODE_EXTRA_CA_CERTS.",
  ],
  [
    /(code|response|error:) 407\b|Proxy Authentication/i,
    'The proxy wants a password. Put it in HTTPS_PROXY, as http://user:password@host:port.',
  ],
  [/SAML SSO/, "Authorize the SSH key or the token for this organization's single sign-on, in GitHub's settings."],
  [
    /\bGH007\b|email privacy/,
    'GitHub keeps that email address private. Set git\'s "user.email" in the checkout to your noreply address.',
  ],
  [
    /refusing to allow .* workflow|`workflows?` (scope|permission)/i,
    'Give the token the "workflow" permission, or press "Update branch" on the draft.',
  ],
  [/signed-off-by|\bsign-?off\b|\bDCO\b/i, 'Set "commit": { "signOff": true } in the config.'],
  [
    /verified signature|signature (is )?(required|missing)|(unverified|unsigned|signed) commit|(be|not) (gpg[- ])?signed/i,
    'Set "commit": { "sign": true } in the config, with a key that the forge knows as yours.',
  ],
  [/commit message/i, 'Set "commit.subject" in the config to a form that the rule allows.'],
  [/Host key verification/i, 'Accept the host key once, with `git fetch origin` in the checkout.'],
  [
    KEY_REFUSED,
    'SSH must work without a prompt. Load the key with `ssh-add`, and for the schedule run `pm2 start` and `pm2 save` again from that shell. Or use an HTTPS origin.',
  ],
  [/cannot lock ref.*exists|directory file conflict/i, 'A branch is in the way of that name. Rename or delete it.'],
  [
    /hook declined|protected branch|rule violation/i,
    'Let this account push to nightmend/* in the branch rules and hooks of the remote.',
  ],
  [
    /Authentication failed|(read|Invalid) (Username|Password)|(error:|HTTP) 40[13]\b|\sdenied\b|not found|access .*not granted|read[- ]only/i,
    'Set GITHUB_TOKEN to a token that has not expired and may write Contents and Pull requests.',
  ],
  [/\[(remote )?rejected\]/, 'Let this account push to nightmend/* in the branch rules and hooks of the remote.'],
];

/** Why a fetch or a push failed. One with no known cause counts as the network's, and is tried again. */
export function remoteFailure(code: string, what: string, url: string, { stdout, stderr }: GitResult): RunError {
  // Progress ends in a lone carriage return, and ssh's own messages in CRLF.
  const messages = stderr.replaceAll('\r\n', '\n').replace(/^.*\r.*\n?/gm, '');
  const said = [messages, ...stdout.split('\n').filter((line) => line.startsWith('!'))].join('\n').trim();
  const withoutNames = said.replaceAll(url, '').replace(/\w+:\/\/\S+|\S*(refs\/heads|nightmend)\/\S+/g, '');
  const remedy = REMEDIES.find(([pattern]) => pattern.test(withoutNames))?.[1];
  return new RunError(
    remedy ? code : 'network',
    `${what}:\n${said}`,
    remedy ?? 'Check the network, and that `git fetch origin` works in the checkout.',
  );
}
