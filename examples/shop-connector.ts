import { checkResponse, startConnector } from 'stockline';

const shop = process.env.SHOP_URL;

async function post(path: string, body: unknown, signal: AbortSignal): Promise<Response> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${shop}${path}`, { method: 'POST', headers, body: JSON.stringify(body), signal });
  await checkResponse(response);
  return response;
}

async function main(): Promise<void> {
  const connector = await startConnector({
    channel: 'web',
    batchSize: 25,
    requestsPerSecond: 50,
    dailyBudget: 250,
    onlyRejections: true,

    async push(batch, { signal }) {
      const response = await post('/stock', batch, signal);
      const { errors } = (await response.json()) as { errors: { sku: string; message: string }[] };
      return { refused: errors.map(({ sku, message }) => ({ sku, reason: message })) };
    },

    async onOutcome({ id, orderId, lineId, quantity }, { signal }) {
      await post('/refunds', { idempotencyKey: id, orderId, lineId, quantity }, signal);
    },
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => connector.stop());
}

void main();
