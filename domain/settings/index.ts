import { z } from 'zod';
import { MAX_IDENTIFIER_LENGTH } from '../../runtime/codec/shape';
import { StocklineError } from '../../runtime/errors';
import { AUCTION_CHANNEL, MAX_UNITS } from '../../schemas/values';
import { auctionSettings } from './auctions';
import { orderSettings } from './orders';

const MAX_CHANNELS = 200;

const name = z.string().min(1).max(MAX_IDENTIFIER_LENGTH);
const bufferFields = {
  minUnits: z.int().min(0).max(MAX_UNITS),
  percent: z.number().min(0).max(100),
  syncCover: z.number().min(0).max(100),
  lastUnitsChannel: name,
};

/** YAML reads `web:` with nothing after it as null, which people write for "all defaults". */
function section<T extends z.ZodType>(schema: T): z.ZodPreprocess<T> {
  return z.preprocess((value) => value ?? {}, schema);
}

const channel = z.strictObject({
  warehouses: z.array(name).min(1).optional(),
  sharedStock: z.boolean().default(true),
  buffer: section(z.strictObject(bufferFields).partial()),
  aliases: z.array(name).default([]),
});

const channelName = z
  .string()
  .regex(/^(?!__proto__$)[a-z0-9_-]{1,64}$/, 'a channel name is 1 to 64 of a-z, 0-9, _ and -')
  .refine((value) => value !== AUCTION_CHANNEL, `"${AUCTION_CHANNEL}" is reserved for the orders that auctions make`);

const file = z.strictObject({
  channels: z.record(channelName, section(channel)).prefault({ default: {} }),
  warehouses: section(z.record(name, section(z.strictObject({ reportsPicks: z.boolean().default(false) })))),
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
  orders: section(orderSettings),
  auctions: section(auctionSettings),
});

/** The settings as they are published, with every default filled in. */
export type SettingsFile = z.infer<typeof file>;
export type Channel = z.infer<typeof channel> & Readonly<{ name: string }>;

export type Settings = Readonly<
  Omit<SettingsFile, 'channels' | 'warehouses'> & {
    file: SettingsFile;
    channels: readonly Channel[];
    /** By name and by alias. */
    channelsByName: ReadonlyMap<string, Channel>;
    /** Every warehouse that the settings name, whether under `warehouses` or in a channel's list. */
    warehouses: ReadonlyMap<string, Readonly<{ reportsPicks: boolean }>>;
  }
>;

/** Checks settings from a file or from the log, and names every one that is wrong. */
export function parseSettings(input: unknown): Settings {
  const parsed = section(file).safeParse(input);
  if (!parsed.success) throw invalid(parsed.error.issues.flatMap(explain));
  const channels = Object.entries(parsed.data.channels).map(([name, own]) => ({ name, ...own }));
  const problems = crossCheck(parsed.data, channels);
  if (problems.length > 0) throw invalid(problems);
  const listed = channels.flatMap((own) => own.warehouses ?? []).map((at) => [at, { reportsPicks: false }] as const);
  return {
    ...parsed.data,
    file: parsed.data,
    channels,
    channelsByName: new Map(channels.flatMap((own) => [own.name, ...own.aliases].map((known) => [known, own]))),
    warehouses: new Map([...listed, ...Object.entries(parsed.data.warehouses)]),
  };
}

function crossCheck(settings: SettingsFile, channels: readonly Channel[]): string[] {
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
  return new StocklineError('misconfigured', `the settings are not valid:\n  ${problems.join('\n  ')}`);
}
