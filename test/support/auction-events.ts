import { at, auction, order } from './scenario';

/** One unit, from 10.00 EUR, listed at 02:00 and ending at noon on the next day. */
export const lot = (lotId, sku, more = {}) =>
  auction('listed', '02:00', {
    lotId,
    seller: 'seller',
    assets: [{ sku, quantity: 1 }],
    currency: 'EUR',
    startPrice: 1000,
    endsAt: at('1d 12:00'),
    ...more,
  });
export const bid = (lotId, bidder, amount, time = '03:00') =>
  auction('bid', time, { eventId: `${bidder}-${amount}`, lotId, bidder, amount });
export const deposit = (bidder, amount, time = '02:00', currency = 'EUR') =>
  auction('deposit', time, { eventId: `${currency}-${amount}`, bidder, amount, currency });
export const topUp = (lotId, amount, time) => auction('topped_up', time, { eventId: `t-${amount}`, lotId, amount });
export const close = (lotId, time = '04:00') => auction('close', time, { lotId });
export const withdrawn = (lotId, time = '04:00') => auction('withdrawn', time, { lotId });
export const prefers = (party, wishes, time = '01:00') =>
  auction('preferences', time, { party, realtime: true, digest: false, ...wishes });
/** An event of the winner's order. */
export const outbound = (type, lotId, time, lines = undefined) =>
  order(type, lotId, time, lines, { channel: 'auction' });
