import type { Span } from './ast.js';
import { mask } from '../system/secrets.js';
import { applyEdits, byPosition } from './edits.js';

export interface Secret extends Span {
  kind: string;
}

/** secretlint knows the formats of keys, but not a password that is only named as one. */
const NAMED_AS_SECRET =
  /(?<=(?:passw(?:or)?d|secret|token|api_?key)\w{0,20}["']?\s{0,3}[:=]\s{0,3}(["'`]))[^\s"'`]{6,}(?=\1)/gi;

/** Keys that secretlint knows only in versions that need Node 22, by the prefix that their issuer gives them. */
const KEY_PREFIXES = {
  Stripe: '[sr]k_(live|test)_|whsec_',
  GitLab: 'gl(pat|dt|rt|ptt|cbt|ft|imt|agent|oas|soat|ffct)-',
  'Hugging Face': 'hf_',
  Groq: 'gsk_',
  Grafana: 'glsa_|glc_',
  Vault: 'hv[sbr]\\.',
  Notion: 'ntn_',
  Figma: 'figd_',
  Docker: 'dckr_(pat|oat)_',
  Databricks: 'dapi(?=[\\da-f]{32})',
  Tailscale: 'tskey-',
  Vercel: 'vc[piark]_',
  Cloudflare: 'cf(k|ut|at)_',
  Google: 'AIza',
};
const PREFIXED_KEYS = Object.entries(KEY_PREFIXES).map(
  // A name such as `hf_model_for_long_summaries` is no key.
  ([issuer, prefix]) =>
    [`${issuer} key`, new RegExp(`\\b(${prefix})((?=[\\w-]{0,80}\\d)[\\w-]{20,}|[A-Za-z]{20,})`, 'g')] as const,
);
/** A key of an issuer that no rule knows: a long run of letters and scattered digits. */
const RANDOM_LOOKING = /(?<![\w+-])(?=(?:[A-Za-z_+-]*\d+(?!\d)){3})[\w+-]{32,}/g;

export async function secretsIn(content: string): Promise<Secret[]> {
  const [{ lintSource }, { creator }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const { messages } = await lintSource({
    // The preset lets a comment switch it off.
    source: {
      content: content.replaceAll('secretlint-', 'secretlint_'),
      filePath: 'text.js',
      ext: '.js',
      contentType: 'text',
    },
    options: {
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
      maskSecrets: true,
    },
  });
  const prefixed = PREFIXED_KEYS.flatMap(([kind, pattern]) =>
    [...content.matchAll(pattern)].map(({ index, 0: key }) => ({ kind, start: index, end: index + key.length })),
  );
  return [...messages.map(({ messageId, range: [start, end] }) => ({ kind: messageId, start, end })), ...prefixed];
}

/** For text that leaves the machine. The rest of a secret's line goes too, since some rules mark only its start. */
export async function withoutSecrets(given: string): Promise<string> {
  const text = mask(given);
  const found = (await secretsIn(text)).map(({ start, end }) => ({ start, end: `${text}\n`.indexOf('\n', end) }));
  const spans: Span[] = [];
  for (const span of found.sort(byPosition)) {
    const last = spans.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return applyEdits(
    text,
    spans.map((span) => ({ ...span, text: '***' })),
  )
    .replace(NAMED_AS_SECRET, '***')
    .replace(RANDOM_LOOKING, '***');
}
