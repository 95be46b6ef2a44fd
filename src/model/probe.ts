import { z } from 'zod';
import { proxiedFetch } from '../system/proxy.js';

const PROBE_TIMEOUT_MS = 3000;

/** A quick question that only some servers can answer. Nothing, if this one cannot. */
export async function ask<Reply>(
  schema: z.ZodType<Reply>,
  url: string,
  apiKey?: string,
  body?: object,
): Promise<Reply | undefined> {
  try {
    const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    const response = await proxiedFetch(url, {
      headers,
      redirect: 'error',
      signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return schema.parse(await response.json());
  } catch {
    return undefined;
  }
}

export const LlamaServer = z.object({ default_generation_settings: z.object({ n_ctx: z.number().positive() }) });
