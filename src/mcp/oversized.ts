import { Transform } from 'node:stream';
import { parseJson } from '../system/json.js';

/** The SDK's own limits, past which it closes the connection or gives no reason. */
export const MAX_BYTES = { stdio: 10 * 2 ** 20, http: 4 * 2 ** 20 };

const EDGE_BYTES = 4096;
const SCALAR = String.raw`(?:"(?:[^"\\]|\\.)*"|[\w.+-]+)`;
const FIELD = String.raw`\s*"\w+"\s*:\s*${SCALAR}\s*`;

/** What is kept of a message that is too large: its two ends, where the fields beside `params` stand. */
export class OversizedMessage {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    if (this.head.length < EDGE_BYTES) this.head = Buffer.concat([this.head, chunk.subarray(0, EDGE_BYTES)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
  }

  private field(name: string): unknown {
    const wanted = String.raw`\s*"${name}"\s*:\s*(${SCALAR})\s*`;
    const match =
      new RegExp(String.raw`^\s*\{(?:${FIELD},)*${wanted},`).exec(this.head.toString()) ??
      new RegExp(String.raw`,${wanted}(?:,${FIELD})*\}\s*$`).exec(this.tail.toString());
    return parseJson(match?.[1] ?? '');
  }

  /** A tool's refusal for a tool call, and a JSON-RPC error for anything else. */
  get reply(): object {
    const id = this.field('id') ?? null;
    const text = `REFUSED, nothing was written. The message is over ${this.limit / 2 ** 20} MB.\nRemedy: Send one function at a time.`;
    return id !== null && this.field('method') === 'tools/call'
      ? { jsonrpc: '2.0', id, result: { resultType: 'complete', content: [{ type: 'text', text }], isError: true } }
      : { jsonrpc: '2.0', id, error: { code: -32600, message: text } };
  }
}

/** Passes on whole lines, one at a time. A line past the limit is answered instead. */
export function withoutOversizedLines(send: (reply: object) => void, limit = MAX_BYTES.stdio): Transform {
  let parts: Buffer[] = [];
  let length = 0;
  let oversized: OversizedMessage | undefined;
  return new Transform({
    // Lines that were joined again could pass the SDK's limit together.
    readableObjectMode: true,
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf('\n', start) + 1;
        const part = chunk.subarray(start, end || chunk.length);
        start += part.length;
        parts.push(part);
        if ((length += part.length) > limit) {
          oversized ??= new OversizedMessage(limit);
          for (const held of parts.splice(0)) oversized.add(held);
        }
        if (!end) break;
        if (oversized) send(oversized.reply);
        else this.push(Buffer.concat(parts));
        [parts, length, oversized] = [[], 0, undefined];
      }
      done();
    },
  });
}
