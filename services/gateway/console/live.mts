import { type Child, el, fill, withAttributes } from './dom.mjs';

/** `signal` aborts when the reader leaves the page. */
export type Visit = Readonly<{ query: URLSearchParams; signal: AbortSignal }>;
export type Page = (visit: Visit) => Child;

export const FAST_MS = 2000;
export const SLOW_MS = 10_000;

const WAKE = 'wake';

/** Makes every panel load again now. */
export function refresh(): void {
  document.dispatchEvent(new Event(WAKE));
}

/** A panel that keeps itself current. It is drawn again only when its data changes, so a selection in it survives. */
export function live<T>(
  { signal }: Visit,
  everyMs: number,
  load: () => Promise<T>,
  draw: (data: T) => Child,
): HTMLElement {
  const content = el('div', 'stack', el('p', 'empty', 'Loading…'));
  const problem = withAttributes(el('p', 'problem'), { role: 'alert' });
  let shown = '';
  void repeat(signal, everyMs, async () => {
    try {
      const data = await load();
      const text = JSON.stringify(data);
      if (text !== shown) fill(content, draw(data));
      shown = text;
      fill(problem, null);
    } catch (error) {
      fill(problem, `${shown ? 'This is out of date' : 'Cannot show this'}: ${Object(error).message}.`);
      if (!shown) fill(content, null);
    }
  });
  return el('div', 'stack', problem, content);
}

/** Pauses while the tab is hidden. */
export async function repeat(signal: AbortSignal, everyMs: number, work: () => Promise<void>): Promise<void> {
  while (!signal.aborted) {
    const woken = new AbortController();
    const wake = new Promise((resolve) => document.addEventListener(WAKE, resolve, { signal: woken.signal }));
    if (!document.hidden) await work();
    await Promise.race([wake, new Promise((resolve) => setTimeout(resolve, everyMs))]);
    woken.abort();
  }
}
