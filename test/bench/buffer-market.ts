const MINUTE_MS = 60_000;

/** Each push takes a log-normal time around its channel's median, so one in a hundred takes five times as long. */
export const CHANNELS = [
  { name: 'shop', share: 0.4, medianMs: 3000, requestsPerSecond: 0.5 },
  { name: 'market', share: 0.35, medianMs: 15_000, requestsPerSecond: 0.2 },
  { name: 'feed', share: 0.25, medianMs: 40_000, requestsPerSecond: 0.1 },
];
const SPREAD = 0.7;

const SKUS = 50;
/** The SKU of rank n has 1/n of this demand. */
const BEST_SELLER_PER_MINUTE = 15;
const DELIVERY_EVERY_MS = 30 * MINUTE_MS;
/** Supply falls short of demand, so listings keep selling out, which is when channels collide. */
const SUPPLY = 0.8;
const OPENING_EXTRA_UNITS = 5;

export type Market = ReturnType<typeof marketOf>;

/** A Lehmer generator: uniform between 0 and 1, and never either. */
export function randomOf(seed: number) {
  let state = ((seed * 1_000_003) % 2_147_483_646) + 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function syncDelayMs({ medianMs }, random) {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return Math.round(medianMs * Math.exp(SPREAD * normal));
}

/** Shoppers and deliveries, fixed in advance so that every policy meets the same ones. */
export function marketOf(seed: number, durationMs = 120 * MINUTE_MS) {
  const random = randomOf(seed);
  const events = [];
  for (let rank = 1; rank <= SKUS; rank++) {
    const sku = `SKU-${rank}`;
    const perMs = BEST_SELLER_PER_MINUTE / rank / MINUTE_MS;
    const supplyFor = (ms) => Math.round(SUPPLY * perMs * ms);
    const firstDeliveryMs = (0.5 + random()) * DELIVERY_EVERY_MS;
    events.push({ atMs: 0, kind: 'count', sku, units: supplyFor(firstDeliveryMs) + OPENING_EXTRA_UNITS });
    for (let atMs = firstDeliveryMs; atMs < durationMs; atMs += DELIVERY_EVERY_MS) {
      events.push({ atMs, kind: 'delivery', sku, units: supplyFor(DELIVERY_EVERY_MS) });
    }
    for (const { name, share } of CHANNELS) {
      const gapMs = () => -Math.log(random()) / (perMs * share);
      for (let atMs = gapMs(); atMs < durationMs; atMs += gapMs())
        events.push({ atMs, kind: 'shopper', sku, channel: name });
    }
  }
  return { seed, durationMs, events: events.sort((a, b) => a.atMs - b.atMs) };
}
