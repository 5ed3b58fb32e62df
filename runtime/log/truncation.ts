import { StocklineError } from '../errors';
import type { ReadPosition } from './log';

/** What a cursor throws when its partition no longer has the last record that it read. */
export class Truncation extends StocklineError {
  /** The records before `intactUpTo` are still the ones that were read. It is 0 if that is not known of any. */
  constructor(
    { topic, partition, offset, epoch }: ReadPosition,
    readonly intactUpTo: number,
  ) {
    const cause = `it was truncated: its leader lacks offset ${offset - 1} of leader epoch ${epoch}`;
    super('out_of_range', `Cannot read ${topic}/${partition}: ${cause}`);
  }
}
