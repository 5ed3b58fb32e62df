import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../../client/connect';
import { percentile } from './figures';
import type { Rig, Side } from './rig';

export type Sample = { sku: number; delayMs: number };
/** A SKU that is the scarcest part of a kit is timed to that kit's availability. */
export type Probing = { kind?: 'increments' | 'orders'; perSecond?: number; kitOf?(sku: number): number | undefined };

/** As a producer's `linger.ms`. The wait is part of each delay. */
const LINGER_MS = 5;

/**
 * Sends events at a steady rate while `work` runs, each to a spare SKU of its own, and times each to its availability
 * and, for an order, its outcome. A delay starts when its event was due, so a stall cannot hide by holding the sender back.
 */
export async function probe(rig: Rig<Side>, work: () => Promise<unknown>, probing: Probing = {}): Promise<Sample[]> {
  const { kind = 'increments', perSecond = 1000, kitOf } = probing;
  const { shelf, spare, input } = rig;
  // On the rig's connection, probes would queue behind bulk input.
  const sender = await connect(rig.side.variables);
  await sender.log.describe(['stock.increments']);
  const samples: Sample[] = [];
  const appends: Promise<unknown>[] = [];
  const start = performance.now();
  let sent = 0;

  function sendDue(): void {
    const due = Math.floor(((performance.now() - start) * perSecond) / 1000);
    const { gap, unanswered } = shelf;
    const load = input[kind](Math.min(due - sent, spare.count - shelf.probes.size), () => {
      const dueAt = start + (++sent * 1000) / perSecond;
      let sku = spare.first + (sent % spare.count);
      while (shelf.probes.has(sku) || shelf.probes.has(kitOf?.(sku)))
        sku = spare.first + ((sku - spare.first + 1) % spare.count);
      const timed = kitOf?.(sku) ?? sku;
      const done = () => samples.push({ sku: timed, delayMs: performance.now() - dueAt });
      shelf.probes.set(sku, { awaited: kind === 'orders' ? 2 : 1, done: timed === sku ? done : () => {} });
      if (timed !== sku) {
        shelf.expect(timed, kind === 'orders' ? -1 : 1);
        shelf.probes.set(timed, { awaited: 1, done });
      }
      return sku;
    });
    Object.assign(shelf, { gap, unanswered });
    for (const writes of load.appends) appends.push(sender.log.append(writes).catch((error) => error));
  }

  const timer = setInterval(sendDue, LINGER_MS);
  try {
    await work().finally(() => clearInterval(timer));
    const failure = (await Promise.all(appends)).find(Boolean);
    if (failure) throw failure;
    await rig.until(() => shelf.probes.size === 0);
    shelf.check();
    return samples;
  } finally {
    await sender.close();
  }
}

export function probeFor(rig: Rig<Side>, ms: number, probing?: Probing): Promise<Sample[]> {
  return probe(rig, () => sleep(ms), probing);
}

export function p99Ms(samples: Sample[]): number {
  const delays = samples.map(({ delayMs }) => delayMs);
  return percentile(delays, 99);
}
