import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createCheckout, shadowing } from '../support/repo.js';

const { OLLAMA_URL, GGUF_FILE } = process.env;

// The 135M model is too small to fix much, so this holds the protocol and not the result.
test.runIf(OLLAMA_URL && GGUF_FILE).for(['tools', 'rewrite'])(
  'finds a real Ollama and talks to it in %s mode',
  async (mode) => {
    const night = await createCheckout({ 'a.js': shadowing }, { model: { searchUrls: [OLLAMA_URL], mode } }).runNight();
    const audit = fs
      .readFileSync(`${night.reportFolder}/audit.jsonl`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const replies = audit.filter(({ event }) => event === 'reply');

    expect(night.model.name).toMatch(/^smollm2:/);
    expect(night.model.promptTokens).toBeGreaterThan(50);
    expect(night.model.calls).toBe(replies.length);
    expect(replies[0].format).toBe(mode === 'tools' ? 'json' : 'rewrite');
    expect(night.findings[0].reason).not.toBe('model-unavailable');
    if (mode === 'tools') expect(audit).toContainEqual(expect.objectContaining({ event: 'tool', caller: 'model' }));
  },
);
