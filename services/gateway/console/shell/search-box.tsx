import './search-box.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf } from '../parts/address';
import { type Answer, get } from '../parts/api';
import { number, words } from '../parts/format';
import { Behind, MAX_WORDS_LENGTH } from '../parts/list-filters';
import { Live, useApi } from '../parts/use-api';

type Match = Readonly<{ href: string; title: string; detail: string }>;

const EACH_KIND = 6;
const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

/** A combobox: the arrow keys choose a match, Enter opens it, and Escape closes the list. */
export function SearchBox(): VNode {
  const [text, setText] = useState('');
  const [open, setOpen] = useState(false);
  /** By its address, so that a newer answer does not move the choice to another match. */
  const [chosen, setChosen] = useState<string | null>(null);
  const query = { q: text.trim(), limit: EACH_KIND };
  const shown = open && query.q !== '';
  const found = useApi('/v1/search', query, { enabled: shown });
  const matches = shown && found.data ? matchesOf(found.data, query.q) : [];
  const active = Math.max(
    0,
    matches.findIndex(({ href }) => href === chosen),
  );

  const follow = (match: Match | undefined): void => {
    if (!match) return;
    setText('');
    location.hash = match.href;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    const step = STEPS[event.key];
    if (step) {
      setOpen(true);
      const next = (active + step + matches.length) % matches.length;
      setChosen(matches[next]?.href ?? null);
      document.getElementById(`match-${next}`)?.scrollIntoView({ block: 'nearest' });
    } else if (event.key === 'Escape' && shown) setOpen(false);
    else if (event.key !== 'Enter' || query.q === '') return;
    else if (chosen !== null && matches.length > 0) follow(matches[active]);
    // A scanner presses Enter before the answer has come, and the list on show is then that of an earlier text.
    else
      get('/v1/search', query).then(
        (answer) => follow(matchesOf(answer, query.q)[0]),
        () => setOpen(true),
      );
    event.preventDefault();
  };

  return (
    <>
      <input
        type="text"
        role="combobox"
        aria-label="Search"
        placeholder="Find a SKU, product, order, delivery or lot"
        aria-autocomplete="list"
        aria-expanded={matches.length > 0}
        aria-controls="matches"
        aria-activedescendant={matches.length > 0 ? `match-${active}` : undefined}
        autocomplete="off"
        maxLength={MAX_WORDS_LENGTH}
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setChosen(null);
          setOpen(true);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
      />
      <div class="matches" hidden={!shown}>
        <div id="matches" role="listbox" aria-label="Matches" hidden={matches.length === 0}>
          {matches.map((match, index) => (
            <a
              key={match.href}
              id={`match-${index}`}
              role="option"
              href={match.href}
              tabIndex={-1}
              aria-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => setText('')}
            >
              <span class="name">{match.title}</span> <small class="muted">{match.detail}</small>
            </a>
          ))}
        </div>
        <div aria-live="polite">
          {shown && (
            <Live of={found}>
              {({ behind }) => (behind ? <Behind /> : matches.length === 0 && <p class="empty">Nothing matches.</p>)}
            </Live>
          )}
        </div>
      </div>
    </>
  );
}

/** What was typed in full comes first, whatever its kind. */
function matchesOf({ skus, orders, deliveries, lots, more }: Answer<'/v1/search'>, q: string): Match[] {
  const match = (href: string, title: string, ...details: (string | null)[]): Match & { whole: boolean } => ({
    href,
    title,
    detail: details.filter(Boolean).join(' · '),
    whole: [title, details[1]].some((each) => each?.toLowerCase() === q.toLowerCase()),
  });
  const found = [
    ...skus.map(({ sku, name, type, free }) =>
      match(hrefOf('sku', { sku }), sku, 'SKU', name, type === 'stock' ? `${number(free)} free` : type),
    ),
    ...orders.map(({ channel, orderId, orderNumber, status }) =>
      match(hrefOf('order', { channel, orderId }), orderId, `Order on ${channel}`, orderNumber, status),
    ),
    ...deliveries.map(({ deliveryId, to, status }) =>
      match(hrefOf('delivery', { deliveryId }), deliveryId, `Delivery to ${to}`, null, status),
    ),
    ...lots.map(({ lotId, status }) => match(hrefOf('lot', { lotId }), lotId, 'Lot', null, words(status))),
  ].sort((a, b) => Number(b.whole) - Number(a.whole));
  if (more.includes('skus')) found.push(match(hrefOf('stock', { q }), 'All matching SKUs'));
  if (more.includes('orders')) found.push(match(hrefOf('orders', { q }), 'All matching orders'));
  return found;
}
