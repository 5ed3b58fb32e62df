import { type Answer, follow } from './api.mjs';
import { type Child, el, fill, withAttributes } from './dom.mjs';
import { signed, time } from './format.mjs';
import { FAST_MS, repeat } from './live.mjs';
import { card, numberColumn, skuLink, table } from './parts.mjs';

type Change = Answer<'change'>;

const SHOWN = 6;

/** One channel at a time, and none in a hidden tab, because a browser has only six connections to a host. */
export function liveAvailability(channels: readonly string[], leaving: AbortSignal): Child {
  const choice = el('select', '', ...channels.map((name) => el('option', '', name)));
  const list = el('div');
  let changes: Change[] = [];
  let reading = new AbortController();
  const show = (newer: readonly Change[]): void => {
    changes = [...newer.slice(-SHOWN).reverse(), ...changes].slice(0, SHOWN);
    fill(list, changeTable(changes));
  };
  choice.onchange = () => {
    reading.abort();
    changes = [];
    show([]);
  };
  document.addEventListener('visibilitychange', () => reading.abort(), { signal: leaving });
  leaving.addEventListener('abort', () => reading.abort());
  void repeat(leaving, FAST_MS / 4, async () => {
    reading = new AbortController();
    show([]);
    try {
      for await (const newer of follow(choice.value, reading.signal)) show(newer);
    } catch {
      if (!reading.signal.aborted) fill(list, el('p', 'empty', 'Reconnecting…'));
    }
  });
  return card('Live availability', list, withAttributes(choice, { 'aria-label': 'Channel' }));
}

function changeTable(changes: readonly Change[]): Child {
  return table(
    changes,
    [
      ['Time', ({ causedAt }) => time(causedAt)],
      ['SKU', ({ sku }) => skuLink(sku)],
      ['Change', ({ delta }) => el('span', delta > 0 ? 'gain' : 'muted', signed(delta)), 'numeric'],
      numberColumn('On sale', ({ available }) => available),
    ],
    'Waiting for the next change.',
  );
}
