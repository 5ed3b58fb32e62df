import { rowKey } from '../../runtime/table';
import type { Place } from '../../schemas/levels';
import { badFile, quoted } from './rows';

/** More than this, and the warehouse column is surely something else. */
const MAX_SCOPES = 10_000;

/** The settings' channel for each name and alias, or null where the settings are not known. */
export type KnownChannels = ReadonlyMap<string, Readonly<{ name: string }>> | null;

/** Numbers the pairs of warehouse and channel that a file names. Each is a snapshot of its own. */
export class Scopes {
  readonly places: Place[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(private readonly channels: KnownChannels) {}

  numberOf({ warehouse, channel: named }: Place, line: number): number {
    const channel = named === null ? null : this.resolve(named, line);
    const key = channel === null ? warehouse : rowKey(warehouse, channel);
    let number = this.numbers.get(key);
    if (number === undefined) {
      number = this.places.push({ warehouse, channel }) - 1;
      this.numbers.set(key, number);
    }
    if (number < MAX_SCOPES) return number;
    throw badFile(`it names over ${MAX_SCOPES} warehouses; if those are bins, name their column with --bin-column`);
  }

  private resolve(name: string, line: number): string {
    const channel = this.channels ? this.channels.get(name)?.name : name;
    if (channel !== undefined) return channel;
    throw badFile(
      `line ${line} sets stock aside for the channel ${quoted(name)}, which is not in the settings; ` +
        'add it there, or share the stock with --channel-column ""',
    );
  }
}
