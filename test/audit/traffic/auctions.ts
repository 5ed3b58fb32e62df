import { iso, MINUTE_MS, type Script, type Story } from './script';

const BIDDERS = ['ann', 'bo', 'cy'];

export const AUCTION_STORIES: Story[] = [
  { weight: 2, tell: lot },
  { weight: 1, tell: (script) => pay(script, 'deposit', { currency: 'EUR' }) },
];

function lot(script: Script): void {
  const { random } = script;
  const lotId = script.id('lot');
  const swept = random.chance(0.3);
  const endsAt = script.now + (swept ? 500 : 30 * MINUTE_MS);
  const assets = [...new Set([script.sku(), script.sku()])].map((sku) => ({ sku, quantity: 1 }));
  add(script, 'listed', { lotId, seller: 'sam', assets, currency: 'EUR', startPrice: 100, endsAt: iso(endsAt) });
  for (let bids = random.between(0, 2); bids > 0; bids--) pay(script, 'bid', { lotId });
  if (swept) return;
  script.wellBefore(endsAt, () => {
    pay(script, 'bid', { lotId });
    add(script, 'close', { lotId });
  });
}

function pay(script: Script, type: 'bid' | 'deposit', fields: object): void {
  const money = { bidder: script.random.pick(BIDDERS), amount: script.random.between(100, 9999) };
  add(script, type, { eventId: script.id(type), ...money, ...fields });
}

function add(script: Script, type: string, fields: object): void {
  script.add('auction.events', { type, occurredAt: iso(script.now), ...fields });
}
