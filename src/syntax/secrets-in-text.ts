import type { Span } from './ast.js';
import { mask } from '../system/secrets.js';
import { applyEdits, byPosition } from './edits.js';

export interface Secret extends Span {
  kind: string;
}

/** secretlint knows the formats of keys, but not a password that is only named as one. */
const NAMED_AS_SECRET =
  /(?<=(?:passw(?:or)?d|secret|token|api_?key)\w{0,20}["']?\s{0,3}[:=]\s{0,3}(["'`]))[^\s"'`]{6,}(?=\1)/gi;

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
  return messages.map(({ messageId, range: [start, end] }) => ({ kind: messageId, start, end }));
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
  ).replace(NAMED_AS_SECRET, '***');
}
