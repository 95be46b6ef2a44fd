import { refuse, type Refusal } from '../result/reasons.js';
import { surplus, type Change } from './change.js';

async function secretsIn(content: string): Promise<string[]> {
  const [{ lintSource }, { creator }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const { messages } = await lintSource({
    // The preset lets a comment switch it off.
    source: {
      content: content.replaceAll('secretlint-', ''),
      filePath: 'function.js',
      ext: '.js',
      contentType: 'text',
    },
    options: {
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
      maskSecrets: true,
    },
  });
  return messages.map(({ messageId }) => messageId);
}

export async function checkSecrets({ before, after }: Change): Promise<Refusal | undefined> {
  const [was, is] = [before.source.slice(before.fn), after.source.slice(after.fn)];
  const longWords = (text: string): string[] => text.match(/[\w+/=:@-]{16,}/g) ?? [];
  if (surplus(longWords(is), longWords(was)).length === 0) return undefined;
  const [kind] = surplus(await secretsIn(is), await secretsIn(was));
  return kind
    ? refuse('unsafe-edit', `The edit adds what looks like a secret (${kind}).`, 'Add no keys, tokens or passwords.')
    : undefined;
}
