import { applyEntry, type Level, levelAt, levelInUnits, type PositionLevel, totalOf } from '../../../domain/levels';
import { startsRun } from '../../../domain/version-runs';
import type { StockView } from '../../../schemas/queries/ledger';
import type { LedgerEntry } from '../../../schemas/topics/ledger-entry';
import type { Availability } from '../../../schemas/topics/outbound';

export type Difference = Readonly<{
  sku: string | null;
  check: 'entries' | 'balance' | 'version' | 'delta' | 'available' | 'record' | 'halted' | 'lost';
  message: string;
}>;
export type Report = (difference: Difference) => void;

/** What is known about a record from where it lies in its topic. */
export type Placing = Readonly<{
  /** It was in the log before the live state was read, so the live state must come to include it. */
  early: boolean;
  /** It is old enough for compaction to have removed the records that it replaced. */
  compactable: boolean;
}>;

type LastSent = { version: number; available: number; earlyVersion: number };

/**
 * Compares one SKU's live state with the topics. The live state says how many entries and which versions it stands
 * for, so the two are compared at exactly the same point, however much has been booked since.
 */
export class Audit {
  private entries = 0;
  private earlyEntries = 0;
  private readonly rebuilt: PositionLevel[] = [];
  private readonly lastSent = new Map<string, LastSent>();

  constructor(
    readonly sku: string,
    private readonly live: StockView | null,
    private readonly report: Report,
  ) {}

  addEntry(entry: LedgerEntry, early: boolean): void {
    if (++this.entries <= (this.live?.entries ?? 0)) applyEntry(levelAt(this.rebuilt, entry), entry);
    if (early) this.earlyEntries = this.entries;
  }

  addAvailability(channel: string, { version, delta, available }: Availability, { early, compactable }: Placing): void {
    const last = this.lastSent.get(channel) ?? { version: 0, available: 0, earlyVersion: 0 };
    if (version === last.version + 1) {
      if (last.available + delta !== available) {
        this.differ(
          'delta',
          `${channel} version ${version} has ${available}, but ${last.available} and its delta of ${delta} make ${last.available + delta}`,
        );
      }
    } else if (version <= last.version || !(compactable || startsRun(version))) {
      this.differ('version', `${channel} has version ${version} after ${last.version}`);
    }
    const live = own(this.live?.available, channel);
    if (version === own(this.live?.versions, channel) && available !== live) {
      this.differ(
        'available',
        `${channel} was sent ${available} as version ${version}, but the live state has ${live}`,
      );
    }
    this.lastSent.set(channel, { version, available, earlyVersion: early ? version : last.earlyVersion });
  }

  /** Reports what the live state has and the topics do not. */
  finish(channels: readonly string[]): void {
    const { live } = this;
    if (!live) return;
    if (this.entries < live.entries) {
      this.differ('entries', `the live state stands for ${live.entries} entries, but the ledger has ${this.entries}`);
    }
    this.compareBalances(live);
    for (const { warehouse, picked, reserved } of live.positions) {
      if (picked < 0 || picked > reserved)
        this.differ('balance', `${warehouse} has ${picked} picked of ${reserved} reserved`);
    }
    for (const channel of channels) {
      const [version, sent] = [own(live.versions, channel), this.lastSent.get(channel)?.version ?? 0];
      const available = own(live.available, channel);
      if (sent < version)
        this.differ('version', `${channel} ends at version ${sent}, but the live state has ${version}`);
      else if (version === 0 && available !== 0) {
        this.differ('available', `${channel} was sent nothing, but the live state has ${available}`);
      }
    }
  }

  /** What the topics had from the start and a state lacks. A commit that was under way explains it for a moment. */
  missingFrom(state: StockView | null = this.live): Difference[] {
    const missing: Difference[] = [];
    const entries = state?.entries ?? 0;
    if (entries < this.earlyEntries) {
      const message = `the ledger has ${this.earlyEntries} entries, but the live state stands for ${entries}`;
      missing.push({ sku: this.sku, check: 'entries', message });
    }
    for (const [channel, { earlyVersion }] of this.lastSent) {
      const version = own(state?.versions, channel);
      if (version >= earlyVersion) continue;
      const message = `${channel} was sent version ${earlyVersion}, but the live state has ${version}`;
      missing.push({ sku: this.sku, check: 'version', message });
    }
    return missing;
  }

  private compareBalances(live: StockView): void {
    const compare = (where: string, held: Level, rebuilt: Level): boolean => {
      const same = held.onHand === rebuilt.onHand && held.reserved === rebuilt.reserved;
      if (!same) this.differ('balance', `${where} has ${describe(held)}, but its entries make ${describe(rebuilt)}`);
      return same;
    };
    const held: PositionLevel[] = [...live.positions];
    for (const position of this.rebuilt) levelAt(held, position);
    const agreed = held.map((position) =>
      compare(
        `${position.warehouse}/${position.channel ?? '*'}`,
        position,
        levelInUnits(levelAt(this.rebuilt, position)),
      ),
    );
    if (agreed.every(Boolean)) compare('the total', live, levelInUnits(totalOf(this.rebuilt)));
  }

  private differ(check: Difference['check'], message: string): void {
    this.report({ sku: this.sku, check, message });
  }
}

/** A channel may be called `constructor`. */
function own(byChannel: Readonly<Record<string, number>> | undefined, channel: string): number {
  return (byChannel && Object.hasOwn(byChannel, channel) && byChannel[channel]) || 0;
}

function describe({ onHand, reserved }: Level): string {
  return `${onHand} on hand and ${reserved} reserved`;
}
