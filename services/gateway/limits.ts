// docs/http-api.md lists these, with those of the port in runtime/http/bounded-server.ts.

const MIB = 2 ** 20;

/** For events and webhooks. */
export const MAX_BODY_BYTES = 4 * MIB;
/** For any other request. */
export const MAX_DECISION_BYTES = 64 * 1024;
export const MAX_DEPTH = 32;
export const MAX_BATCH_EVENTS = 10_000;

/** An uploaded stock file goes to disk, and is imported by a process with this much heap and time. */
export const MAX_FILE_BYTES = 32 * MIB;
export const MAX_IMPORT_HEAP_MIB = 192;
export const MAX_IMPORT_MS = 5 * 60_000;

/** The bodies that are still arriving. Those with a token have this much, and webhooks have as much again. */
export const MAX_UPLOADING_BYTES = 32 * MIB;
/** While the brokers are down, requests would otherwise pile up. Webhooks may go further, as some shops never retry. */
export const MAX_WAITING_BYTES = { api: 24 * MIB, webhook: 32 * MIB };

/** How many calls of one operation are worked on at once. A list may take megabytes. */
export const CALLS_AT_ONCE = { list: 2, other: 16 };
/** How many more may wait for their turn, and for how long. */
export const MAX_QUEUED_CALLS = 500;
export const MAX_QUEUED_MS = 10_000;
/** The records that one list of dead letters shows, together. */
export const MAX_LISTED_BYTES = 2 * MIB;

export const MAX_STREAMS = 200;
/** A stream ends when its reader has taken nothing for this long. */
export const MAX_STALL_MS = 60_000;
