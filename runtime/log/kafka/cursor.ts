import type { StocklineError } from '../../errors';
import type { Cursor, Page, ReadPosition } from '../log';
import { type AbortedTransaction, type LogRecord, positionAfter, readBatches } from '../record-batch';
import type { Attempts } from './failures';
import { NONE } from './offset-requests';

export const PAGE_BYTES = 512 * 1024;
/** One compressed batch can hold a million records, and work on them all at once would outlast a group's session. */
const PAGE_RECORDS = 20_000;
/** A cursor that holds less than this asks for more, so the next page arrives while this one is worked on. */
const READ_AHEAD_BYTES = PAGE_BYTES / 2;
/** What a fetched piece costs beyond its bytes. It bounds how many tiny ones a stalled reader collects. */
const PIECE_OVERHEAD_BYTES = 1024;

/** One fetch's batches. `end` and `epoch` are those of the last. */
type Piece = Readonly<{ bytes: Buffer; aborted: readonly AbortedTransaction[]; end: number; epoch?: number }>;

/** Holds what was fetched for one reader, and decodes it only when it is taken. */
export class KafkaCursor implements Cursor {
  readonly topic: string;
  readonly partition: number;
  /** Where the next fetch starts. */
  fetchOffset: number;
  /** The leader epoch of the record before `fetchOffset`, if that is known. */
  fetchedEpoch: number | undefined;
  /** The epoch of the last leader that was found to have that record. The cursor fetches from no other. */
  leaderEpoch = NONE;
  /** True from when it asks the fetcher for more until the fetcher has answered with something. */
  asking = false;
  /** The topic that its offsets belong to, once that is known. */
  topicId: string | undefined;
  attempts: Attempts | null = null;
  stopped = false;
  private position: number;
  private readonly pieces: Piece[] = [];
  /** What was decoded and did not fit in the last page. */
  private rest: Page | null = null;
  private heldBytes = 0;
  private failure: StocklineError | null = null;

  constructor(
    from: ReadPosition,
    private readonly onReady: () => void,
    private readonly askForMore: (cursor: KafkaCursor) => void,
    readonly stage?: number,
  ) {
    this.topic = from.topic;
    this.partition = from.partition;
    this.fetchOffset = from.offset;
    this.fetchedEpoch = from.epoch;
    this.position = from.offset;
    this.readAhead();
  }

  take(): Page | null {
    const page = this.rest ?? this.decode();
    const firstLeft = page?.records[PAGE_RECORDS];
    this.rest = null;
    if (!firstLeft) return page;
    this.rest = { ...page, records: page.records.slice(PAGE_RECORDS) };
    return { ...page, records: page.records.slice(0, PAGE_RECORDS), next: firstLeft.offset };
  }

  private decode(): Page | null {
    if (this.pieces.length === 0) {
      if (this.failure) throw this.failure;
      return null;
    }
    const pages: (readonly LogRecord[])[] = [];
    let bytes = 0;
    let epoch: number | undefined;
    for (let piece = this.pieces[0]; piece; piece = this.pieces[0]) {
      if (pages.length > 0 && (bytes + piece.bytes.length > PAGE_BYTES || piece.epoch !== epoch)) break;
      const page = readBatches(piece.bytes, this.position, piece.aborted);
      pages.push(page.records);
      this.position = page.next;
      epoch = page.epoch;
      if (page.next < piece.end) break;
      this.pieces.shift();
      this.heldBytes -= piece.bytes.length + PIECE_OVERHEAD_BYTES;
      // Compressed records take up more room than the bytes that were fetched.
      bytes += Math.max(piece.bytes.length, page.records.at(-1)?.bytes.length ?? 0);
    }
    this.readAhead();
    const [first = [], ...rest] = pages;
    return { records: rest.length === 0 ? first : first.concat(...rest), next: this.position, epoch };
  }

  close(): void {
    this.stopped = true;
    this.failure = null;
    this.pieces.length = 0;
    this.rest = null;
  }

  /** Returns false if the bytes hold nothing new, in which case the cursor is still asking. */
  receive(bytes: Buffer, aborted: readonly AbortedTransaction[]): boolean {
    const { next: end, epoch } = positionAfter(bytes, this.fetchOffset);
    if (end === this.fetchOffset) return false;
    // A view would keep the whole answer, with other partitions' megabytes, for as long as this reader stalls.
    const pinsMore = bytes.buffer.byteLength > 2 * bytes.length + Buffer.poolSize;
    this.pieces.push({ bytes: pinsMore ? Buffer.from(bytes) : bytes, aborted, end, epoch });
    this.heldBytes += bytes.length + PIECE_OVERHEAD_BYTES;
    this.fetchOffset = end;
    this.fetchedEpoch = epoch;
    this.asking = false;
    this.readAhead();
    queueMicrotask(this.notify);
    return true;
  }

  fail(error: StocklineError): void {
    if (this.stopped) return;
    this.stopped = true;
    this.failure = error;
    queueMicrotask(this.notify);
  }

  /** It runs outside the fetcher's loops, so the reader may take, close or throw as it likes. */
  private readonly notify = (): void => {
    if (this.pieces.length > 0 || this.failure) this.onReady();
  };

  private readAhead(): void {
    if (this.asking || this.stopped || this.heldBytes >= READ_AHEAD_BYTES) return;
    this.asking = true;
    this.askForMore(this);
  }
}
