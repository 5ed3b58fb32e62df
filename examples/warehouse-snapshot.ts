// Sends a warehouse's whole stock as a complete snapshot, over HTTP:
//   GATEWAY=http://127.0.0.1:7410 TOKEN=... npx tsx examples/warehouse-snapshot.ts
import { setTimeout as sleep } from 'node:timers/promises';

const { GATEWAY = 'http://127.0.0.1:7410', TOKEN = '' } = process.env;
const BATCH_SIZE = 5000;
const ATTEMPTS = 8;

/** Stands for the query to your warehouse system. Read the time and the rows together. */
function readShelves(): { countedAt: string; rows: { sku: string; quantity: number }[] } {
  const rows = [
    { sku: 'MUG', quantity: 61 },
    { sku: 'BOWL', quantity: 8 },
  ];
  return { countedAt: new Date().toISOString(), rows };
}

/** Repeats count once, so whatever may not have arrived is simply sent again. */
async function send(topic: string, values: readonly object[]): Promise<void> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${TOKEN}` };
  const request = { method: 'POST', headers, body: JSON.stringify(values) };
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const response = await fetch(`${GATEWAY}/v1/events/${topic}`, request).catch(() => null);
    if (response?.ok) return;
    if (response && response.status < 500 && response.status !== 429) throw new Error(await response.text());
    await sleep(250 * 2 ** attempt);
  }
  throw new Error(`${GATEWAY} did not take the events`);
}

async function main(): Promise<void> {
  const { countedAt, rows } = readShelves();
  const snapshot = { snapshotId: `leeds-${countedAt}`, warehouse: 'leeds', countedAt };
  for (let start = 0; start < rows.length; start += BATCH_SIZE) {
    const batch = rows.slice(start, start + BATCH_SIZE).map((row) => ({ ...row, ...snapshot }));
    await send('stock.snapshots', batch);
  }
  await send('stock.snapshot-ends', [{ ...snapshot, rows: rows.length }]);
}

void main();
