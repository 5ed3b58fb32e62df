import { createHash } from 'node:crypto';
import { openScratch } from '../../runtime/store/scratch';
import type { PreviewRow } from '../../schemas/queries/previews';
import type { Position } from '../../stock-files/tally';

const ROWS_PER_CHUNK = 6000;

/** A file's positions in a temporary file, so that they can be compared with the book first and sent afterwards. */
export class Spool {
  /** The same positions give the same digest, however the file that held them was saved. */
  readonly digest: string;
  private readonly db = openScratch('CREATE TABLE chunks (rows TEXT)');
  private count = 0;

  constructor(positions: Iterable<Position>) {
    const hash = createHash('sha256');
    const insert = this.db.prepare('INSERT INTO chunks VALUES (?)');
    const waiting: PreviewRow[] = [];
    const save = (): void => {
      const text = JSON.stringify(waiting.splice(0));
      hash.update(text);
      insert.run(text);
      this.count++;
    };
    for (const { sku, scope, quantity } of positions)
      if (waiting.push([sku, scope, quantity]) >= ROWS_PER_CHUNK) save();
    save();
    this.digest = hash.digest('hex');
  }

  *chunks(onProgress: (share: number) => void): Generator<PreviewRow[]> {
    const read = this.db.prepare<[number], string>('SELECT rows FROM chunks WHERE rowid = ?').pluck();
    for (let number = 1; number <= this.count; number++) {
      yield JSON.parse(read.get(number) ?? '[]');
      onProgress(number / this.count);
    }
  }

  close(): void {
    this.db.close();
  }
}
