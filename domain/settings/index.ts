import { z } from 'zod';
import { exactQuantity } from '../../runtime/codec/quantity';
import { MAX_IDENTIFIER_LENGTH } from '../../runtime/codec/shape';
import { misconfigured, type StocklineError } from '../../runtime/errors';
import { AUCTION_CHANNEL, MAX_UNITS } from '../../schemas/values';
import { auctionSettings } from './auctions';
import { foldName, type WarehouseNames } from './names';
import { orderSettings } from './orders';

const MAX_CHANNELS = 200;

const name = z.string().min(1).max(MAX_IDENTIFIER_LENGTH);
const units = z
  .number()
  .min(0)
  .max(MAX_UNITS)
  .refine((value) => exactQuantity(value) !== null, 'has more than three decimals');
const bufferFields = {
  minUnits: units,
  percent: z.number().min(0).max(100),
  syncCover: z.number().min(0).max(100),
  lastUnitsChannel: name,
};

/** YAML reads `web:` with nothing after it as null, which people write for "all defaults". */
function section<T extends z.ZodType>(schema: T): z.ZodPreprocess<T> {
  return z.preprocess((value) => value ?? {}, schema);
}

/** Its other keys are the marketplace's own, and `apply` checks them. */
const connector = z.looseObject({
  marketplace: name,
  mode: z.enum(['watch', 'live']).default('watch'),
  pullSeconds: z.number().min(1).max(86_400).optional(),
  scanMinutes: z.number().min(1).max(43_200).optional(),
});

const channel = z.strictObject({
  warehouses: z.array(name).min(1).optional(),
  sharedStock: z.boolean().default(true),
  buffer: section(z.strictObject(bufferFields).partial()),
  aliases: z.array(name).default([]),
  paused: z.boolean().default(false),
  sellIncomingDays: z.int().min(0).max(3650).default(0),
  maxQuantity: units.optional(),
  connector: connector.optional(),
});

const warehouse = z.strictObject({
  reportsPicks: z.boolean().default(false),
  counts: z.enum(['shelf', 'net']).default('shelf'),
  /** It has no default here, because the default depends on the warehouse. */
  sellable: z.boolean().optional(),
  aliases: z.array(name).default([]),
});

const brake = z.strictObject({
  positions: z.int().min(0).default(20),
  percent: z.number().min(0).max(100).default(30),
});

function isTimeZone(timeZone: string): boolean {
  try {
    // The usual value is let through first, because loading the time zones slows the start of every command.
    return timeZone === 'UTC' || Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const channelName = z
  .string()
  .regex(/^(?!__proto__$)[a-z0-9_-]{1,64}$/, 'a channel name is 1 to 64 of a-z, 0-9, _ and -')
  .refine((value) => value !== AUCTION_CHANNEL, `"${AUCTION_CHANNEL}" is reserved for the orders that auctions make`);

const file = z.strictObject({
  channels: z.record(channelName, section(channel)).prefault({ default: {} }),
  warehouses: section(z.record(name, section(warehouse))),
  buffer: section(
    z.strictObject({
      minUnits: bufferFields.minUnits.default(5),
      percent: bufferFields.percent.default(5),
      syncCover: bufferFields.syncCover.default(2),
      lastUnitsChannel: bufferFields.lastUnitsChannel.optional(),
    }),
  ),
  staleCounts: z.enum(['discard', 'rebase', 'strict']).default('discard'),
  newSkus: z.enum(['create', 'catalog-only']).default('create'),
  snapshots: section(z.strictObject({ brake: section(brake) })),
  timeZone: z.string().refine(isTimeZone, 'give a time zone such as Europe/London').default('UTC'),
  publishEntries: z.boolean().default(false),
  orders: section(orderSettings),
  auctions: section(auctionSettings),
});

/** The settings as they are published, with every default filled in. */
export type SettingsFile = z.infer<typeof file>;
export type Channel = z.infer<typeof channel> & Readonly<{ name: string }>;
export type ConnectorSettings = Readonly<z.infer<typeof connector>>;
export type Warehouse = Readonly<z.infer<typeof warehouse>>;
export type Brake = Readonly<z.infer<typeof brake>>;

export type Settings = Readonly<
  Omit<SettingsFile, 'channels' | 'warehouses'> &
    WarehouseNames & {
      file: SettingsFile;
      channels: readonly Channel[];
      /** By name and by alias, each also in lower case. Look input up with `resolveChannel`. */
      channelsByName: ReadonlyMap<string, Channel>;
      /** Every warehouse that the settings name, whether under `warehouses` or in a channel's list. */
      warehouses: ReadonlyMap<string, Warehouse>;
    }
>;

/** Checks settings from a file or from the log, and names every one that is wrong. */
export function parseSettings(input: unknown): Settings {
  const parsed = section(file).safeParse(input);
  if (!parsed.success) throw invalid(parsed.error.issues.flatMap(explain));
  const aliases = new Map(
    Object.entries(parsed.data.warehouses).flatMap(([name, own]) => own.aliases.map((alias) => [alias, name])),
  );
  const channels = Object.entries(parsed.data.channels).map(([name, own]) => ({
    name,
    ...own,
    warehouses: own.warehouses?.map((listed) => aliases.get(listed) ?? listed),
  }));
  const problems = [...checkChannels(parsed.data, channels), ...checkWarehouses(parsed.data)];
  if (problems.length > 0) throw invalid(problems);
  const listed = channels.flatMap((own) => own.warehouses ?? []).map((at) => [at, warehouse.parse({})] as const);
  const warehouses = new Map([...listed, ...Object.entries(parsed.data.warehouses)]);
  const warehousesByName = new Map([...aliases, ...[...warehouses.keys()].map((name) => [name, name] as const)]);
  return {
    ...parsed.data,
    file: parsed.data,
    channels,
    channelsByName: indexChannels(channels),
    warehouses,
    warehousesByName,
    warehouseSpellings: new Map([...warehousesByName.keys()].map((known) => [foldName(known), known])),
  };
}

/** An exact spelling wins, and a lower-case form that two channels share names neither. */
function indexChannels(channels: readonly Channel[]): Map<string, Channel> {
  const exact = channels.flatMap((own) => [own.name, ...own.aliases].map((known) => [known, own] as const));
  const lowered = exact.map(([known, own]) => [known.toLowerCase(), own] as const);
  const anyCase = new Map(lowered);
  for (const [known, own] of lowered) if (anyCase.get(known) !== own) anyCase.delete(known);
  return new Map([...anyCase, ...exact]);
}

function checkWarehouses({ warehouses }: SettingsFile): string[] {
  const problems: string[] = [];
  const taken = new Set(Object.keys(warehouses));
  for (const [name, { aliases }] of Object.entries(warehouses)) {
    for (const alias of aliases) {
      if (taken.has(alias)) problems.push(`warehouses.${name}.aliases: "${alias}" already names a warehouse`);
      taken.add(alias);
    }
  }
  return problems;
}

function checkChannels(settings: SettingsFile, channels: readonly Channel[]): string[] {
  const problems: string[] = [];
  if (channels.length < 1 || channels.length > MAX_CHANNELS) problems.push(`channels: name 1 to ${MAX_CHANNELS}`);
  const names = channels.map((own) => own.name);
  const checkLastUnits = (path: string, { lastUnitsChannel }: Channel['buffer']): void => {
    if (lastUnitsChannel === undefined || [...names, 'none'].includes(lastUnitsChannel)) return;
    problems.push(`${path}.lastUnitsChannel: "${lastUnitsChannel}" is not a channel`);
  };
  checkLastUnits('buffer', settings.buffer);
  const taken = new Set([...names, AUCTION_CHANNEL]);
  for (const own of channels) {
    checkLastUnits(`channels.${own.name}.buffer`, own.buffer);
    for (const alias of own.aliases) {
      if (taken.has(alias)) problems.push(`channels.${own.name}.aliases: "${alias}" already names a channel`);
      taken.add(alias);
    }
  }
  return problems;
}

function explain(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => `${[...issue.path, key].join('.')}: unknown`);
  const messages = issue.code === 'invalid_key' ? issue.issues : [issue];
  return messages.map(({ message }) => `${issue.path.join('.') || 'the file'}: ${message}`);
}

function invalid(problems: readonly string[]): StocklineError {
  return misconfigured(`the settings are not valid:\n  ${problems.join('\n  ')}`);
}
