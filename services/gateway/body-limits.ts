export const MAX_BODY_BYTES = 4 * 2 ** 20;
export const MAX_DEPTH = 32;
export const MAX_BATCH_EVENTS = 10_000;
/** While the brokers are down, requests would otherwise pile up in memory. */
export const MAX_WAITING_BYTES = 64 * 2 ** 20;
