import { useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { time } from '../parts/format';
import { FAST_MS, queries } from '../parts/use-api';

const CHECK_MS = 500;
/** A call that has had no answer for this long is late. */
const LATE_MS = 3000;

/** Says so when anything on the page could not be brought up to date, or is still waiting to be. */
export function OutOfDate(): VNode {
  // This finds a frozen gateway in seconds, even from a page that seldom asks it anything.
  useQuery({ queryKey: ['pulse'], queryFn: pulse, initialData: true, refetchInterval: FAST_MS, meta: { polls: true } });
  const [problem, setProblem] = useState<string | null>(null);
  useEffect(() => {
    let waiting = new Map<string, number>();
    const timer = setInterval(() => {
      const shown = queries.getQueryCache().findAll({ type: 'active', predicate: ({ state }) => !!state.data });
      const callOf = ({ queryHash, state }: (typeof shown)[number]): string => `${queryHash} ${state.dataUpdatedAt}`;
      const calling = shown.filter(({ state, meta }) => state.fetchStatus === 'fetching' && meta?.polls).map(callOf);
      const now = performance.now();
      waiting = new Map(calling.map((call) => [call, waiting.get(call) ?? now]));
      const stale = shown.find((query) => query.state.error || now - (waiting.get(callOf(query)) ?? now) >= LATE_MS);
      const why = stale?.state.error?.message ?? 'the gateway is slow to answer';
      setProblem(stale ? `This is out of date: ${why}. Last updated at ${time(stale.state.dataUpdatedAt)}.` : null);
    }, CHECK_MS);
    return () => clearInterval(timer);
  }, []);
  return <div aria-live="assertive">{problem && <p class="out-of-date">{problem}</p>}</div>;
}

async function pulse(): Promise<boolean> {
  await fetch('./healthz', { signal: AbortSignal.timeout(LATE_MS) }).catch(() => {
    throw new Error('the gateway does not answer');
  });
  return true;
}
