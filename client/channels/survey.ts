/** What `stockline connect` does. It reads the marketplace, and changes nothing there. */

import { firstState, wantedOf } from '../../connectors/engine/listing-state';
import { type Standing, standingOf } from '../../connectors/engine/listing-table';
import { Notes } from '../../connectors/engine/notes';
import { tokenStore } from '../../connectors/engine/token-store';
import type { Account, Listing } from '../../connectors/marketplace/marketplace';
import { type OpenAccount, openAccount } from '../../connectors/marketplace/open-account';
import { LoginNeeded, NotLoggedIn, type Person } from '../../connectors/marketplace/tokens';
import type { Transport } from '../../connectors/marketplace/transport';
import { checkConnector } from '../../connectors/marketplaces';
import { resolveChannel } from '../../domain/settings/names';
import { notFound, unavailable } from '../../runtime/errors';
import { type Variables, variableName } from '../../runtime/hosting/variables';
import { rangesOf, readRanges } from '../../runtime/log/ranges';
import type { Connection } from '../../runtime/service';
import { openScratch } from '../../runtime/store/scratch';
import { availability } from '../../schemas/topics/outbound';
import { publishedSettings } from '../admin/settings';
import { awaitFirstPull } from './first-pull';
import { checkLoadable, type Loaded, type LoadOptions, load, openUnits } from './opening-stock';

const NOT_PULLED =
  'Its connector has not taken in its open orders yet, so their units are still in the quantities below.';

export type SurveyOptions = LoadOptions &
  Readonly<{
    channel: string;
    variables: Variables;
    transport: Transport;
    person: Person;
    /** Walks through the login even if the stored one works. */
    login?: boolean;
  }>;

export type SurveyedListing = Readonly<{
  id: string;
  sku: string | null;
  title: string | null;
  standing: Standing;
  shows: number;
  /** What it would be set to. Null if it would not be touched. */
  available: number | null;
  leaveAlone: string | null;
}>;

export type Survey = Readonly<{
  channel: string;
  mode: 'watch' | 'live';
  account: string;
  warnings: readonly string[];
  listings: readonly SurveyedListing[];
  /** How many SKUs the channel could sell, and has no listing for. */
  unlistedSkus: number;
  loaded: Loaded;
}>;

export async function surveyChannel(connection: Connection, options: SurveyOptions): Promise<Survey> {
  const settings = await publishedSettings(connection);
  const own = resolveChannel(settings, options.channel);
  if (!own?.connector) {
    const advice = `give it channels.${own?.name ?? options.channel}.connector, and run "stockline apply"`;
    throw notFound(`the settings name no marketplace for this channel; ${advice}`);
  }
  const { name: channel, connector } = own;
  const { clock } = connection;
  const warehouse = await checkLoadable(connection, settings, own, options);
  const scratch = openScratch('');
  try {
    const memory = new Notes(scratch, 'memory', clock);
    const surroundings = { channel, settings: connector, clock, memory, signal: new AbortController().signal };
    const opened = openAccount(checkConnector(channel, connector), {
      ...options,
      ...surroundings,
      tokenStore: tokenStore(connection, channel),
    });
    const rethrow = (error: unknown): never => {
      const variables = variableName(connector.marketplace, '*', channel);
      const advice = error instanceof LoginNeeded ? `; check the variables ${variables}` : '';
      throw unavailable(`${connector.marketplace}: ${opened.explain(error).message}${advice}`);
    };
    const { account, warnings: ofAccount = [] } = await logIn(opened, options).catch(rethrow);
    const warnings = (await awaitFirstPull(connection, channel)) ? ofAccount : [...ofAccount, NOT_PULLED];
    const countedAt = clock.now();
    // Orders are read first, so that one which is placed in between makes the opening stock too low, and not too high.
    const ordered = options.loadStock ? await openUnits(opened.account).catch(rethrow) : new Map<string, number>();
    const found = await allListings(opened.account).catch(rethrow);
    const loaded = await load(connection, found, { ...options, warehouse, ordered, countedAt });
    const compared = compare(found, await availabilityOf(connection, channel));
    return { channel, mode: connector.mode, account, warnings, ...compared, loaded };
  } finally {
    scratch.close();
  }
}

async function logIn(opened: OpenAccount, { person, login }: SurveyOptions): ReturnType<Account['check']> {
  const { account, tokens } = opened;
  const walkThrough = tokens?.login.walkThrough;
  if (!tokens || !walkThrough) return account.check();
  try {
    if (!login) return await account.check();
  } catch (error) {
    if (!(error instanceof LoginNeeded)) throw error;
    // The cause may be a wrong client secret, which no consent will mend.
    if (!(error instanceof NotLoggedIn)) person.tell(`The login was refused: ${opened.explain(error).message}`);
  }
  await tokens.accept(await walkThrough(person));
  return account.check();
}

/** Pages may overlap, so a listing counts once. */
async function allListings(account: Account): Promise<Listing[]> {
  const found = new Map<string, Listing>();
  for await (const page of account.listings()) {
    for (const listing of page) found.set(listing.id, { ...listing, sku: listing.sku?.trim() || null });
  }
  return [...found.values()];
}

/** It is read from the channel's topic, so no service need be running. */
async function availabilityOf(connection: Connection, channel: string): Promise<Map<string, number>> {
  const topic = availability(channel);
  const decoder = connection.wire.decoder(topic);
  const newest = new Map<string, number>();
  for await (const { records } of readRanges(connection, await rangesOf(connection, [topic.name]))) {
    await decoder.prepare(records);
    for (const { sku, available } of records.map((record) => decoder.decode(record))) newest.set(sku, available);
  }
  return newest;
}

function compare(
  found: readonly Listing[],
  available: ReadonlyMap<string, number>,
): Pick<Survey, 'listings' | 'unlistedSkus'> {
  const listings = found.map((listing): SurveyedListing => {
    const row = firstState(listing, available.get(listing.sku ?? '') ?? null, 0);
    const { id, sku, title = null, quantity: shows, leaveAlone = null } = listing;
    return { id, sku, title, standing: standingOf(row), shows, available: wantedOf(row), leaveAlone };
  });
  const listed = new Set(found.map(({ sku }) => sku));
  return { listings, unlistedSkus: [...available].filter(([sku, units]) => units > 0 && !listed.has(sku)).length };
}
