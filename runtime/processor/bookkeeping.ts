import { added, bytes, type Infer, integer, list, optional, record, text } from '../codec/shape';
import { type Table, table } from '../table';

/** Tells the inbox that was read from one that was created again, or that has other records at the same offsets. */
const fingerprint = record('InboxFingerprint', { topicIdHash: integer, lastRecordHash: optional(integer) });
export type Fingerprint = Infer<typeof fingerprint>;

const progress = record('Progress', {
  /** The last number given to an outgoing message or an id. */
  sequence: integer,
  /** The next offset to read in each inbox. */
  offsets: list(integer),
  /** How many rows the outbox has. */
  unsent: integer,
  /** Counts the commits from 1, so that a missing one shows. */
  commit: added(2, integer, 0),
  /** A replay from this offset of the journal, or an earlier one, gives every row. */
  completeFrom: added(2, optional(integer), null),
  fingerprints: added(2, list(fingerprint), []),
});
export type Progress = Infer<typeof progress>;

/** The rows that the runtime keeps beside a service's own. They commit with them, so they can never disagree. */
export const progressTable = table('_progress', progress);
export const PROGRESS_KEY = '';
export const NO_PROGRESS: Progress = {
  sequence: 0,
  offsets: [],
  unsent: 0,
  commit: 0,
  completeFrom: 0,
  fingerprints: [],
};

/** The id of the writer that last restored the partition. */
export const ownerTable = table('_owner', text);
export const OWNER_KEY = '';

/** The last sequence applied from each source, in each inbox. Anything at or below it is a repeat. */
export const lastSequenceTable = table('_marks', integer);

const unsent = record('Unsent', { topic: text, partition: integer, batch: bytes });
export type Unsent = Infer<typeof unsent>;

/** What commits have to send outside their transactions, one record batch to a row. */
export const outboxTable = table('_outbox', unsent);

/** What one compaction wrote to the closed topic: the closed rows that the journal had from the offset `since` on. */
const closedRun = record('ClosedRun', {
  since: integer,
  start: integer,
  end: integer,
  checksum: integer,
  expiresAt: integer,
});

const closedCopies = record('ClosedCopies', {
  /** The closed topic has every closed row that the journal had before this offset. */
  upTo: integer,
  /** The offsets of the closed topic that are still needed. */
  start: integer,
  end: integer,
  lastRecordHash: integer,
  runs: list(closedRun),
});
export type ClosedCopies = Infer<typeof closedCopies>;

/** Written from format level 2 on. */
export const closedCopiesTable = table('_closed', closedCopies);
export const CLOSED_COPIES_KEY = '';
export const NO_CLOSED_COPIES: ClosedCopies = { upTo: 0, start: 0, end: 0, lastRecordHash: 0, runs: [] };

export const BOOKKEEPING: readonly Table<unknown>[] = [
  progressTable,
  ownerTable,
  lastSequenceTable,
  outboxTable,
  closedCopiesTable,
];
