/** A stop that takes longer is waiting on a broker that is down. The journals make it safe to leave without it. */
const GRACE_MS = 20_000;

/** Aborts at the first SIGTERM or Ctrl-C, and ends the process if it has not ended by itself in time. */
export function stopSignal(beforeForcedExit?: () => Promise<void>): AbortSignal {
  const stop = new AbortController();
  const force = async (): Promise<void> => {
    await beforeForcedExit?.();
    process.exit(1);
  };
  const begin = (): void => {
    stop.abort();
    setTimeout(force, GRACE_MS).unref();
  };
  process.on('SIGTERM', begin).on('SIGINT', begin);
  return stop.signal;
}
