import type { Place } from '../../domain/levels';
import { query } from '../../runtime/query';

/** Questions to the ledger about what a file or a change of settings would do. They book nothing. */

/** A row of a file. `place` numbers its warehouse and channel. */
export type PreviewRow = readonly [sku: string, place: number, quantity: number | null];
export type CountsPreviewRequest = Readonly<{
  countedAt: number;
  places: Readonly<Record<number, Place | undefined>>;
  rows: readonly PreviewRow[];
}>;

/** What a file's rows would do to one place. Every field is a sum over positions. */
export const NO_CHANGES = {
  /** Rows for a position that the book has, and for one that it lacks. */
  known: 0,
  opened: 0,
  /** Rows that are older than the book's count, and so would be discarded. */
  older: 0,
  /** Rows that say again what the newest count said, with its time. */
  repeated: 0,
  /** Rows that are older than a movement, and that `staleCounts` discards. They can only lower availability. */
  stale: 0,
  raised: 0,
  lowered: 0,
  unitsGained: 0,
  unitsLost: 0,
  /** Rows whose position has stock, those that would end that, and those that a count of zero would lower. */
  stocked: 0,
  emptied: 0,
  atRisk: 0,
};
export type CountChanges = typeof NO_CHANGES;
export type LevelChange = Readonly<{ sku: string; place: number; from: number; to: number }>;

const MAX_EXAMPLES = 5;

export function largestChanges(changes: LevelChange[]): LevelChange[] {
  const size = ({ from, to }: LevelChange): number => Math.abs(to - from);
  return changes.sort((a, b) => size(b) - size(a) || (a.sku < b.sku ? -1 : 1)).slice(0, MAX_EXAMPLES);
}

export type CountsPreview = Readonly<{
  byPlace: Readonly<Record<number, CountChanges>>;
  largest: readonly LevelChange[];
  /** The rows for other names, each with the SKU that it stands for. They are not judged, as that SKU may be elsewhere. */
  renamed: readonly PreviewRow[];
}>;
export const countsPreviewQuery = query<CountsPreviewRequest, CountsPreview>('ledger', 'counts-preview');

/** A place that has been counted or has stock. `atRisk` is how many positions a count of zero at `countedAt` would lower. */
export type PlaceStock = Place & { stocked: number; units: number; atRisk: number };
export type PlacesPage = Readonly<{ places: readonly PlaceStock[]; next: string | null }>;
export const placesQuery = query<{ countedAt: number; after: string | null }, PlacesPage>('ledger', 'places');

/** What other settings would take from a channel: the SKUs that would fall to 0, those that would fall at all, and units. */
export type ChannelLoss = { readonly channel: string; offSale: number; lowered: number; units: number };
export type LossesPage = Readonly<{ losses: readonly ChannelLoss[]; next: string | null }>;
export const settingsPreviewQuery = query<{ settings: unknown; after: string | null }, LossesPage>(
  'ledger',
  'settings-preview',
);
