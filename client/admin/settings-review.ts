import { parseSettings, type Settings } from '../../domain/settings';
import { foldName } from '../../domain/settings/names';
import { addUnits } from '../../runtime/codec/quantity';
import { misconfigured, StocklineError } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { readPublished } from '../../runtime/settings/published-settings';
import { type ChannelLoss, type PlaceStock, settingsPreviewQuery } from '../../schemas/queries/previews';
import { placesInBook, walkLedger } from '../queries/places';
import { requireRunning } from '../running';

export type SettingsReview = Readonly<{
  /** The channels that would lose something, or why that is not known. */
  losses: readonly ChannelLoss[] | string;
  /** The warehouse names that look like mistakes. */
  objections: readonly string[];
}>;

const quote = JSON.stringify;

/** What new settings would take off sale. With no ledger running, names are checked against the old settings alone. */
export async function reviewSettings(connection: Connection, wanted: Settings | null): Promise<SettingsReview> {
  const published = await readPublished(connection);
  const current = published && parseSettings(published.settings);
  if (!wanted || !current || stockSettings(current) === stockSettings(wanted)) return { losses: [], objections: [] };
  try {
    await requireRunning(connection, 'ledger');
    const addsNames = [...wanted.warehousesByName].some(([name, own]) => current.warehousesByName.get(name) !== own);
    const inBook = addsNames ? await placesInBook(connection.queries, connection.clock.now()) : [];
    return { losses: await lossesUnder(connection, wanted), objections: nameFaults(current, wanted, inBook) };
  } catch (error) {
    if (!(error instanceof StocklineError)) throw error;
    return { losses: error.message, objections: nameFaults(current, wanted, null) };
  }
}

export function refuseObjections({ objections }: SettingsReview): void {
  if (objections.length === 0) return;
  const advice = 'If that is meant, run "stockline apply --yes".';
  throw misconfigured(`the settings were not applied:\n  ${objections.join('\n  ')}\n${advice}`);
}

/** The settings that availability depends on. */
function stockSettings({ file: { channels, warehouses, buffer, staleCounts } }: Settings): string {
  return JSON.stringify([channels, warehouses, buffer, staleCounts]);
}

async function lossesUnder({ queries }: Connection, wanted: Settings): Promise<ChannelLoss[]> {
  const all = new Map<string, ChannelLoss>();
  await walkLedger(
    queries,
    settingsPreviewQuery,
    (after) => ({ settings: wanted.file, after }),
    ({ losses }) => {
      for (const loss of losses) {
        const known = all.get(loss.channel);
        if (known)
          for (const field of ['offSale', 'lowered', 'units'] as const)
            known[field] = addUnits(known[field], loss[field]);
        else all.set(loss.channel, loss);
      }
    },
  );
  return [...all.values()].filter(({ lowered }) => lowered > 0);
}

function nameFaults(current: Settings, wanted: Settings, inBook: readonly PlaceStock[] | null): string[] {
  const counted = new Set(inBook?.map(({ warehouse }) => warehouse));
  const stocked = new Set(inBook?.filter((place) => place.stocked > 0).map(({ warehouse }) => warehouse));
  // A name that the settings drop, and that the book never had, was itself the misspelling.
  const known = [...counted, ...(inBook ? wanted : current).warehouses.keys()];
  return [...wanted.warehousesByName].flatMap(([name, own]) => {
    if (current.warehousesByName.get(name) === own) return [];
    if (name !== own) {
      const clear = `"stockline clear --warehouse" empties it`;
      return stocked.has(name)
        ? `${quote(name)} holds stock, which would be counted again under ${quote(own)}; ${clear}`
        : [];
    }
    const twin = known.find((other) => other !== name && foldName(other) === foldName(name));
    // An alias says that the other spelling is this warehouse, and is judged on its own above.
    if (twin === undefined || counted.has(name) || wanted.warehousesByName.get(twin) === name) return [];
    return `the warehouse ${quote(name)} is new, and looks like ${quote(twin)}`;
  });
}
