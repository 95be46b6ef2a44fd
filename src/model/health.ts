import { setTimeout as sleep } from 'node:timers/promises';
import type { Deadline } from '../system/deadline.js';
import { proxiedFetch } from '../system/proxy.js';

const HEALTH_MS = 800;
/** On a busy machine, one silence can be our own. */
const MAX_SILENCES = 3;
const LOADING_PAUSE_MS = 500;

/** Whether a server answers within 800 ms. One that says it is loading its model is waited for, until the deadline. */
export async function isHealthy(baseUrl: string, apiKey: string | undefined, deadline: Deadline): Promise<boolean> {
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  for (let silences = 0; silences < MAX_SILENCES;) {
    try {
      const response = await proxiedFetch(`${baseUrl}/models`, {
        headers,
        redirect: 'error',
        signal: AbortSignal.timeout(HEALTH_MS),
      });
      const isLoading = response.status === 503 && /load/i.test(await response.text());
      if (!isLoading || deadline.passed) return response.status < 500;
      await sleep(LOADING_PAUSE_MS);
    } catch (error) {
      if ((error as Error).name !== 'TimeoutError') return false;
      silences += 1;
    }
  }
  return false;
}
