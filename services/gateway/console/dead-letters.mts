import { type Answer, get, post } from './api.mjs';
import { ask } from './dialog.mjs';
import { type Child, el } from './dom.mjs';
import { number, time } from './format.mjs';
import { live, type Page, SLOW_MS } from './live.mjs';
import { action, card, heading } from './parts.mjs';

type Letter = Answer<'deadLetters'>['letters'][number];

const SHOWN_LENGTH = 2000;

export const deadLettersPage: Page = (visit) => [
  heading(
    'Dead letters',
    'Records that could not be used. A retry sends the same bytes again, so mend the cause first.',
  ),
  live(
    visit,
    SLOW_MS,
    () => get<'deadLetters'>('dead-letters'),
    ({ total, letters }) => [
      total === 0 && el('div', 'card', el('p', 'empty', 'No dead letters.')),
      total > letters.length && el('p', 'muted', `These are the newest ${letters.length} of ${number(total)}.`),
      letters.toReversed().map(letterCard),
    ],
  ),
];

function letterCard({ id, topic, partition, offset, refusedAt, cause, original }: Letter): Child {
  const text = typeof original === 'string' ? original : JSON.stringify(original);
  const details = el(
    'div',
    'letter',
    el('p', 'cause', cause),
    el('pre', '', text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text),
    el('p', 'muted', `Letter ${id} · refused at ${time(refusedAt)} · partition ${partition}, offset ${offset}`),
  );
  const actions = [action('Retry', () => retry(id), 'primary'), action('Discard', () => discard(id))];
  return card(topic, details, el('div', 'actions', actions));
}

async function retry(id: number): Promise<string> {
  const { retried } = await post<'retried'>('dead-letters/retry', { ids: [id] });
  if (retried === 0) throw new Error('the record is too large, or is not from an inbound topic');
  return 'Sent again. If it is still refused, it comes back as a new letter.';
}

async function discard(id: number): Promise<string | null> {
  const text = 'The record will never be applied.';
  if (!(await ask({ title: `Discard letter ${id}?`, text, fields: [], confirm: 'Discard' }))) return null;
  await post('dead-letters/discard', { ids: [id] });
  return 'Discarded.';
}
