import { useLayoutEffect } from 'preact/hooks';
import { type Address, type Place, placeOf } from '../parts/address';

/** A page that has to load again gets this long to grow to where the reader was. */
const RESTORE_MS = 3000;

/** A link opens at the top, Back returns to where the reader was, and filtering or paging moves nothing. */
export function useKeptPlace(address: Address): void {
  useLayoutEffect(() => {
    const main = document.querySelector('main');
    if (!main || address.arrival === 'refined') return undefined;
    const place = placeOf(address);
    if (place) return restore(main, place);
    scrollTo(0, 0);
    // On the first page the keyboard starts from the top of the document, as anywhere else.
    if (main.dataset.seen && !document.activeElement?.closest('.search-slot')) main.focus({ preventScroll: true });
    main.dataset.seen = 'true';
    return undefined;
  }, [address]);
}

function restore(main: HTMLElement, { top, focusedHref }: Place): () => void {
  const done = new AbortController();
  const attempt = (): void => {
    scrollTo(0, top);
    const link = [...main.querySelectorAll('a')].find((each) => each.getAttribute('href') === focusedHref);
    link?.focus({ preventScroll: true });
    if (Math.abs(scrollY - top) < 1 && (link || focusedHref === null)) done.abort();
  };
  const growth = new ResizeObserver(attempt);
  done.signal.addEventListener('abort', () => growth.disconnect());
  growth.observe(main);
  for (const move of ['wheel', 'touchstart', 'keydown']) addEventListener(move, () => done.abort(), done);
  setTimeout(() => done.abort(), RESTORE_MS);
  attempt();
  return () => done.abort();
}
