/** A stop that takes longer is waiting on a broker that is down. The journals make it safe to leave without it. */
const GRACE_MS = 20_000;

/** Aborts at the first SIGTERM or Ctrl-C. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  const begin = (): void => {
    stop.abort();
    setTimeout(() => process.exit(1), GRACE_MS).unref();
  };
  process.on('SIGTERM', begin).on('SIGINT', begin);
  return stop.signal;
}
