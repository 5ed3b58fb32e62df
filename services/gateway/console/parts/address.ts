import { Store, useStore } from './store';

/** A field that is null or undefined is left out. */
export type Query = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** Following a link begins a visit. Filtering and paging add history entries to the same visit. */
type Entry = Readonly<{ visit: string; id: string }>;
export type Address = Entry & Readonly<{ page: string; query: URLSearchParams; arrival: 'link' | 'back' | 'refined' }>;

/** Where the reader was on an entry when she left it. */
export type Place = Readonly<{ top: number; focusedHref: string | null }>;

const current = new Store(read('link'));
const places = new Map<string, Place>();

export function startRouter(): void {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => arrive(history.state ? 'back' : 'link'));
}

export function useAddress(): Address {
  return useStore(current);
}

/** One field of the address, such as a filter. */
export function useParameter(name: string): string | undefined {
  return useAddress().query.get(name) ?? undefined;
}

export function placeOf({ id }: Entry): Place | undefined {
  return places.get(id);
}

export function search(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export function hrefOf(page: string, query: Query = {}): string {
  return `#/${page}${search(query)}`;
}

export function go(page: string, query: Query = {}): void {
  location.hash = hrefOf(page, query);
}

/** This page's address with some fields changed. Any change starts again at the first page of a list. */
export function refinedHref(changes: Query): string {
  const { page, query } = current.value;
  return hrefOf(page, { ...Object.fromEntries(query), after: null, ...changes });
}

/** Filters or pages without moving the focus or the scroll. `replace` is for typing, which Back should not replay. */
export function refine(changes: Query, { replace = false } = {}): void {
  const entry: Entry = { visit: current.value.visit, id: randomId() };
  history[replace ? 'replaceState' : 'pushState'](entry, '', refinedHref(changes));
  arrive('refined');
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

function arrive(arrival: Address['arrival']): void {
  const focusedHref = document.activeElement?.closest('main a')?.getAttribute('href') ?? null;
  places.set(current.value.id, { top: scrollY, focusedHref });
  current.set(read(arrival));
}

function read(arrival: Address['arrival']): Address {
  if (!history.state) history.replaceState({ visit: randomId(), id: randomId() } satisfies Entry, '');
  const [, page = '', query] = /^#\/([a-z-]*)(.*)$/s.exec(location.hash) ?? [];
  return { ...(history.state as Entry), page, query: new URLSearchParams(query), arrival };
}
