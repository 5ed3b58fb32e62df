import { bytes, type Infer, integer, list, record, text } from '../codec/shape';
import { type Table, table } from '../table';

/** The rows that the runtime keeps beside a service's own. They commit with them, so they can never disagree. */
export const progressTable = table(
  '_progress',
  record('Progress', {
    /** The last number given to an outgoing message or an id. */
    sequence: integer,
    /** The next offset to read in each inbox. */
    offsets: list(integer),
    /** How many rows the outbox has. */
    unsent: integer,
  }),
);
export const PROGRESS_KEY = '';

/** The last sequence applied from each source, in each inbox. Anything at or below it is a repeat. */
export const marksTable = table('_marks', integer);

const unsent = record('Unsent', { topic: text, partition: integer, batch: bytes });
export type Unsent = Infer<typeof unsent>;

/** What the last commit has to send outside its transaction, one record batch to a row. */
export const outboxTable = table('_outbox', unsent);

export const BOOKKEEPING: readonly Table<unknown>[] = [progressTable, marksTable, outboxTable];
