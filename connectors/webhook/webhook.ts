import { createHmac, randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Clock } from '../../runtime/time/clock';
import { formatTime } from '../../runtime/wire/time';
import type { ConnectorOptions, PushResult } from '../kit/options';
import { bodyOf, checkResponse, Refused, Throttled } from '../kit/verdict';

const MAX_ANSWER_BYTES = 8 * 2 ** 20;
const GONE = 410;

export type Endpoint = Readonly<{ url: string; keys: readonly Buffer[] }>;

const refusedRows = z.array(
  z.object({
    sku: z.string(),
    reason: z
      .string()
      .nullish()
      .transform((reason) => reason ?? ''),
  }),
);

/** A connector's two calls, as Standard Webhooks. `onGone` is called when the receiver asks for no more. */
export function webhookCalls(
  channel: string,
  { url, keys }: Endpoint,
  clock: Clock,
  onGone: () => void,
): Pick<ConnectorOptions, 'push' | 'onOutcome'> {
  async function post(id: string, type: string, data: object, at: number, signal: AbortSignal): Promise<Response> {
    const body = JSON.stringify({ type, timestamp: formatTime(at), data: { channel, ...data } });
    const timestamp = String(Math.floor(clock.now() / 1000));
    const sign = (key: Buffer): string =>
      createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': keys.map((key) => `v1,${sign(key)}`).join(' '),
    };
    // A redirect would take signed data to an address that nobody configured, so it counts as a failure.
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    if (response.status === GONE) {
      onGone();
      await response.body?.cancel();
      throw new Throttled();
    }
    await checkResponse(response);
    return response;
  }

  return {
    // Each try is a new message. Under the old id, a receiver that had refused a row would drop it as a repeat.
    push: async (figures, { signal }) =>
      resultOf(await post(`msg_${randomUUID()}`, 'stock.updated', { figures }, clock.now(), signal)),
    async onOutcome({ id, ...outcome }, { signal, decidedAt }): Promise<void> {
      await textOf(await post(`msg_${id}`, `order.${outcome.outcome}`, outcome, decidedAt, signal));
    },
  };
}

/** Receivers answer a success with all sorts of bodies; only JSON with a `refused` field says anything more. */
async function resultOf(response: Response): Promise<PushResult> {
  const text = await textOf(response);
  if (!text.includes('"refused"') || !text.trimStart().startsWith('{')) return {};
  const { refused } = JSON.parse(text);
  // Nothing, 0, false and an empty object all say that no row was refused.
  if (!refused || refused === '0' || (typeof refused === 'object' && Object.keys(refused).length === 0)) return {};
  const rows = refusedRows.safeParse(refused);
  // An answer that refuses some rows without naming them is a refusal of the request, which the kit splits to find them.
  if (!rows.success) throw new Refused(`the answer refuses rows, but not as a list of {sku, reason}: ${text}`);
  return { refused: rows.data };
}

async function textOf(response: Response): Promise<string> {
  return String(await bodyOf(response, MAX_ANSWER_BYTES));
}
