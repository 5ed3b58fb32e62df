import { keepPreviousData, QueryClient, useQuery } from '@tanstack/preact-query';
import type { ComponentChildren, VNode } from 'preact';
import { type Answer, type Asked, get, type ReadPath } from './api';
import { Empty, Problem } from './layout';

export const FAST_MS = 2000;
export const SLOW_MS = 10_000;
/** Back shows the last answer at once, so the page has its height when the scroll is restored. */
const KEPT_MS = 30 * 60_000;

export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always', gcTime: KEPT_MS } },
});

export type Loaded<T> = Readonly<{ data: T | undefined; error: Error | null; isPlaceholderData: boolean }>;
type Polling = Readonly<{ everyMs?: number | false; enabled?: boolean }>;

/** Keeps an answer current while the tab is in view. When the query changes, the last answer stays until the next. */
export function useApi<P extends ReadPath>(
  path: P,
  query: Asked<P>,
  { everyMs = FAST_MS, enabled = true }: Polling = {},
): Loaded<Answer<P>> {
  return useQuery<Answer<P>>({
    queryKey: [path, query],
    queryFn: ({ signal }) => get(path, query, signal),
    placeholderData: keepPreviousData as never,
    // A warning that the page is out of date must not outlast its cause.
    refetchInterval: ({ state }) => (state.error && (everyMs || state.data !== undefined) ? FAST_MS : everyMs),
    refetchOnWindowFocus: everyMs !== false,
    enabled,
    meta: { polls: everyMs !== false },
  });
}

/** Makes every panel load again now. */
export function refresh(): Promise<void> {
  return queries.invalidateQueries();
}

type LiveProps<T> = Readonly<{ of: Loaded<T>; children: (data: T) => ComponentChildren }>;

/** Draws an answer once there is one. If a later call fails the answer stays, and the shell says that it is out of date. */
export function Live<T>({ of: { data, error }, children }: LiveProps<T>): VNode {
  if (data !== undefined) return <>{children(data)}</>;
  return error ? <Problem>Cannot show this: {error.message}.</Problem> : <Empty>Loading…</Empty>;
}
