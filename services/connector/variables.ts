import type { Limits } from '../../connectors/kit/options';
import type { Endpoint } from '../../connectors/webhook/webhook';
import { misconfigured, type StocklineError } from '../../runtime/errors';
import { type Variables, variableName } from '../../runtime/hosting/variables';

const PREFIX = 'STOCKLINE_WEBHOOK_';
const SECRET = /^whsec_([A-Za-z0-9+/]+={0,2})$/;
const KEY_BYTES = { min: 24, max: 64 };

const NUMBERS = {
  BATCH_SIZE: 'batchSize',
  REQUESTS_PER_SECOND: 'requestsPerSecond',
  CONCURRENCY: 'concurrency',
  TIMEOUT_MS: 'timeoutMs',
  DAILY_BUDGET: 'dailyBudget',
} as const;
const NAMES = ['URL', 'SECRET', 'TIME_ZONE', ...Object.keys(NUMBERS)];

export type Webhook = Readonly<{ endpoint: Endpoint; limits: Partial<Limits> }>;

/** Null if the channel has no URL. A variable with the channel's name at its end overrides the one without. */
export function webhookOf(variables: Variables, channel: string): Webhook | null {
  const read = (name: string): string | undefined =>
    variables[ownName(name, channel)] || variables[PREFIX + name] || undefined;
  // The values stay out of messages, because a URL may hold a token too.
  const invalid = (name: string, rule: string): StocklineError =>
    misconfigured(`${ownName(name, channel)} or ${PREFIX}${name} must be ${rule}`);

  const url = read('URL');
  if (!url) return null;
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
    throw invalid('URL', 'an http or https URL with no user name or password');
  }
  const secrets = (read('SECRET') ?? '').trim().split(/\s+/);
  const keys = secrets.map((secret) => Buffer.from(SECRET.exec(secret)?.[1] ?? '', 'base64'));
  if (keys.some(({ length }) => length < KEY_BYTES.min || length > KEY_BYTES.max)) {
    throw invalid('SECRET', `"whsec_" and then ${KEY_BYTES.min} to ${KEY_BYTES.max} random bytes in base64`);
  }
  const numbers = Object.entries(NUMBERS).flatMap(([name, option]) => {
    const value = read(name);
    if (value !== undefined && !(Number(value) > 0)) throw invalid(name, 'a number above 0');
    return value === undefined ? [] : [[option, Number(value)]];
  });
  return { endpoint: { url, keys }, limits: { ...Object.fromEntries(numbers), timeZone: read('TIME_ZONE') } };
}

/** A misspelt name would otherwise leave a channel unserved without a word. */
export function unusedVariables(variables: Variables, channels: readonly string[]): string[] {
  const used = new Set(NAMES.flatMap((name) => [PREFIX + name, ...channels.map((channel) => ownName(name, channel))]));
  return Object.keys(variables).filter((name) => name.startsWith(PREFIX) && !used.has(name));
}

function ownName(name: string, channel: string): string {
  return variableName('WEBHOOK', name, channel);
}
