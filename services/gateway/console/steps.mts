import type { Answer } from './api.mjs';
import { type Child, el } from './dom.mjs';
import { number, place, seconds, time } from './format.mjs';
import { badge, card } from './parts.mjs';

type Steps = Answer<'explanation'>['channels'][number];

const NOT_OFFERED = {
  waiting_for_catalog: 'The SKU is not in the catalogue yet.',
  no_stock_reported: 'No stock has been reported for this channel.',
  not_listed: 'The catalogue does not list it on this channel.',
  untracked: 'It is not tracked.',
};

/** Why one channel shows what it does. */
export function channelSteps(steps: Steps): Child {
  const { channel, reserved, withheld, buffer, notOffered } = steps;
  const available = Number(steps.exact ?? steps.available);
  const parts = { available, buffer: Math.min(buffer.units, steps.stock), withheld, reserved };
  const shares = Object.entries(parts).filter(([, units]) => units > 0);
  const bar = shares.map(([name, units]) => {
    const share = el('i', name);
    share.style.flexGrow = String(units);
    return share;
  });
  const floor = steps.stock + steps.backorderLimit < buffer.units ? 'never below 0' : '';
  const rows = [
    ...(steps.parts.length > 0 ? partSteps(steps) : stockSteps(steps)),
    step('buffer', 'Buffer', bufferRule(buffer), -buffer.units),
    step('available', 'On sale', notOffered ? NOT_OFFERED[notOffered] : limitOf(steps) || floor, available),
  ];
  return card(channel, el('div', 'steps', el('div', 'bar', bar), rows), ackOf(steps));
}

function stockSteps({ positions, onHand, reserved, picked, withheld, incoming, backorderLimit }: Steps): Child[] {
  return [
    step('', 'On hand', positions.map(place).join('; '), onHand),
    step('reserved', 'Reserved', '', -reserved),
    picked > 0 && step('', 'Picked', 'already taken off by the warehouse', picked),
    withheld !== 0 && step('withheld', 'Withheld', 'a late count found fewer', -withheld),
    incoming > 0 && step('', 'Incoming', 'due soon enough to sell', incoming),
    backorderLimit > 0 && step('', 'Backorders', "the catalogue's limit", backorderLimit),
  ];
}

function partSteps({ parts, limitedBy }: Steps): Child[] {
  return parts.map(({ sku, quantity, reported, available, allows }) => {
    const note = reported ? `${number(available)} available, ${number(quantity)} each` : 'not reported';
    return step('', sku, sku === limitedBy ? `${note}: the limit` : note, allows);
  });
}

function limitOf({ paused, maxQuantity, stock, buffer }: Steps): string {
  if (paused) return 'The channel is paused.';
  return maxQuantity !== null && stock - buffer.units > maxQuantity ? "the channel's maxQuantity" : '';
}

function step(part: string, name: string, note: string, units: number): Child {
  const label = el('div', '', name, el('span', 'muted', ` ${note}`));
  return el('div', `step step-${part}`, el('i', `key ${part}`), label, el('b', '', number(units)));
}

function bufferRule({ lastUnits, units, minUnits, percent, percentUnits, latencyMs }: Steps['buffer']): string {
  if (lastUnits) return 'none, as it sells the last units';
  if (units === minUnits) return units > 0 ? 'the minimum' : '';
  return units === percentUnits
    ? `${percent}% of the stock`
    : `covers sales during a ${seconds(latencyMs / 1000)} sync`;
}

function ackOf({ lastAck: ack, ackUnavailable, version }: Steps): Child {
  if (!ack) return badge('', ackUnavailable ? 'acks unavailable' : 'no ack yet');
  if (ack.error !== null) return badge('refused', `refused: ${ack.error.slice(0, 200)}`);
  return ack.version < version ? badge('pending', 'push pending') : badge('ok', `taken at ${time(ack.appliedAt)}`);
}
