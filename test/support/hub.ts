import { createHash } from 'node:crypto';
import { serve } from './http.js';

export const sha256Of = (content) => createHash('sha256').update(content).digest('hex');

/**
 * Stands in for Hugging Face, which keeps the checksum on a redirect and serves ranges.
 * While `hub.stopsAt` is set, a range that reaches past that byte gets no answer.
 */
export async function startHub(given, announced = sha256Of(given)) {
  const content = Buffer.from(given);
  const hub = { requests: [], stopsAt: Infinity, site: '' };
  hub.site = await serve(({ method, url, headers }, response) => {
    const [, first, last] = /(\d+)-(\d+)/.exec(headers.range ?? '')?.map(Number) ?? [];
    hub.requests.push({ method, url, first, last });
    if (!url.endsWith('/blob'))
      return response.writeHead(302, { location: '/blob', 'x-linked-etag': `"${announced}"` }).end();
    if (first === undefined)
      return response.writeHead(200, { 'accept-ranges': 'bytes', 'content-length': content.length }).end(content);
    if (last > hub.stopsAt) return;
    const range = { 'content-range': `bytes ${first}-${last}/${content.length}`, 'content-length': last + 1 - first };
    response.writeHead(206, range).end(content.subarray(first, last + 1));
  });
  return hub;
}
