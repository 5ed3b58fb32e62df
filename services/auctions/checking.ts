import { addressIn } from '../../domain/email-address';
import type { AuctionsMessage } from '../../schemas/messages/auctions';
import type { AuctionEvent } from '../../schemas/topics/inbound';
import type { LotTerms } from './lot';

/** Leaves room for a relist's `/<n>` within the limit on identifiers. */
const MAX_LOT_ID_LENGTH = 240;

const REQUIRED = {
  listed: ['lotId', 'seller', 'assets', 'currency', 'startPrice', 'endsAt'],
  deposit: ['eventId', 'bidder', 'amount', 'currency'],
  bid: ['eventId', 'lotId', 'bidder', 'amount'],
  topped_up: ['eventId', 'lotId', 'amount'],
  close: ['lotId'],
  withdrawn: ['lotId'],
  preferences: ['party', 'realtime', 'digest'],
} as const satisfies Record<AuctionEvent['type'], readonly (keyof AuctionEvent)[]>;

type Complete = {
  [T in keyof typeof REQUIRED]: Omit<AuctionEvent, 'type'> & { type: T } & {
    [F in (typeof REQUIRED)[T][number]]: NonNullable<AuctionEvent[F]>;
  };
}[keyof typeof REQUIRED];

function isComplete(event: AuctionEvent): event is Complete {
  return REQUIRED[event.type].every((field) => event[field] !== null);
}

/** One record type carries every kind of event, so what each kind needs is checked here. A string says what is wrong. */
export function checkEvent(event: AuctionEvent): AuctionsMessage | string {
  if (!isComplete(event)) {
    const missing = REQUIRED[event.type].filter((field) => event[field] === null);
    return `an event of type ${event.type} needs ${missing.join(', ')}`;
  }
  if (event.type === 'preferences' && event.email !== null) {
    const email = addressIn(event.email);
    return email === null ? 'email: give one address, such as name@example.com' : { ...event, email };
  }
  if (event.type !== 'listed') return event;
  if (event.lotId.length > MAX_LOT_ID_LENGTH) return `lotId: use at most ${MAX_LOT_ID_LENGTH} characters`;
  if (event.assets.length === 0) return 'assets: a lot needs at least one';
  return { ...event, assets: summed(event.assets) };
}

function summed(assets: LotTerms['assets']): LotTerms['assets'] {
  const totals = new Map<string, number>();
  for (const { sku, quantity } of assets) totals.set(sku, (totals.get(sku) ?? 0) + quantity);
  return [...totals].map(([sku, quantity]) => ({ sku, quantity }));
}
