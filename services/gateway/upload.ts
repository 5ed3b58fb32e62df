import type { IncomingMessage } from 'node:http';
import type { ByteBudget } from '../../runtime/http/byte-budget';
import { Refusal } from './refusal';

/**
 * Reads a request's body within a budget that it shares with other uploads. The chunks are copied into one buffer,
 * because a body that came a byte at a time would otherwise take hundreds of times its size.
 */
export function readBody(request: IncomingMessage, maxBytes: number, budget: ByteBudget): Promise<Buffer> {
  const declaredBytes = Number(request.headers['content-length'] ?? 0);
  const tooLarge = (): Refusal => new Refusal(413, `this request may have at most ${maxBytes} bytes`);
  if (declaredBytes > maxBytes) return Promise.reject(tooLarge());
  return new Promise((resolve, reject) => {
    let body = Buffer.alloc(0);
    let length = 0;
    const holder = { evict: () => finish(new Refusal(429, 'too many uploads are unfinished; send this one again')) };
    const onError = (): void => finish(new Refusal(400, 'the request was cut off'));

    function onData(chunk: Buffer): void {
      const needed = length + chunk.length;
      if (needed > maxBytes) {
        finish(tooLarge());
        return;
      }
      if (needed > body.length) {
        const capacity = Math.min(Math.max(needed, 4 * body.length), declaredBytes || maxBytes);
        budget.hold(holder, capacity);
        const larger = Buffer.allocUnsafeSlow(capacity);
        body.copy(larger, 0, 0, length);
        body = larger;
      }
      length += chunk.copy(body, length);
    }

    function finish(refusal?: Refusal): void {
      request.off('data', onData).off('end', finish).off('error', onError);
      budget.release(holder);
      if (refusal) reject(refusal);
      else resolve(body.subarray(0, length));
      body = Buffer.alloc(0);
    }

    request.on('data', onData).on('end', finish).on('error', onError);
  });
}
