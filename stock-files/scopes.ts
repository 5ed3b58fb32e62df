import type { Place } from '../domain/levels';
import type { Settings } from '../domain/settings';
import { foldName, lookAlikeFault, resolveChannel, resolveWarehouse } from '../domain/settings/names';
import { rowKey } from '../runtime/table';
import { badFile, isGarbled, quoted, wrongEncoding } from './rows';

/** More than this, and the warehouse column is surely something else. */
const MAX_SCOPES = 10_000;

/** Null in a dry run, which needs no deployment. */
export type KnownNames = Settings | null;

/** Numbers the pairs of warehouse and channel that a file names. Each is a snapshot of its own. */
export class Scopes {
  readonly places: Place[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly spellings = new Map<string, Readonly<{ warehouse: string; where: string }>>();

  constructor(
    private readonly settings: KnownNames,
    private readonly exactNames: boolean,
  ) {}

  numberOf(named: Place, line: number): number {
    const warehouse = this.warehouseOf(named.warehouse, line);
    const channel = named.channel === null ? null : this.channelOf(named.channel, line);
    const key = channel === null ? warehouse : rowKey(warehouse, channel);
    let number = this.numbers.get(key);
    if (number === undefined) {
      if (isGarbled(warehouse)) throw wrongEncoding(`the warehouse ${quoted(warehouse)} cannot be read`);
      if (!this.exactNames) this.checkSpelling(warehouse, line);
      number = this.places.push({ warehouse, channel }) - 1;
      this.numbers.set(key, number);
    }
    if (number < MAX_SCOPES) return number;
    throw badFile(`it names over ${MAX_SCOPES} warehouses; if those are bins, name their column with --bin-column`);
  }

  /** A warehouse under a second spelling would be a new one, and its stock would be offered twice. */
  private checkSpelling(warehouse: string, line: number): void {
    const known = this.spellings.get(foldName(warehouse));
    if (!known) this.spellings.set(foldName(warehouse), { warehouse, where: `on line ${line}` });
    else if (known.warehouse !== warehouse && !this.settings?.warehouses.has(warehouse)) {
      throw badFile(
        `the warehouse ${quoted(warehouse)} on line ${line} looks like ${quoted(known.warehouse)} ${known.where}; ` +
          'spell them alike, or add --exact-names if they are two warehouses',
      );
    }
  }

  private warehouseOf(name: string, line: number): string {
    if (!this.settings) return name;
    const match = resolveWarehouse(this.settings, name);
    if (match.looksLike !== null) throw badFile(`on line ${line}, ${lookAlikeFault(match)}`);
    return match.name;
  }

  private channelOf(name: string, line: number): string {
    const channel = this.settings ? resolveChannel(this.settings, name)?.name : name;
    if (channel !== undefined) return channel;
    throw badFile(
      `line ${line} sets stock aside for the channel ${quoted(name)}, which is not in the settings; ` +
        'add it there, or share the stock with --channel-column ""',
    );
  }
}
