import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import { misconfigured } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { type Clock, sleep } from '../../runtime/time/clock';
import { httpClient } from './http';
import type { Account, Marketplace, Memory } from './marketplace';
import { RateLimits } from './rate-limits';
import { KnownSecrets } from './secrets';
import { type TokenStore, Tokens } from './tokens';
import type { Transport } from './transport';

export type AccountSurroundings = Readonly<{
  channel: string;
  /** The keys of `channels.<name>.connector` that are the marketplace's own. */
  settings: unknown;
  variables: Variables;
  transport: Transport;
  clock: Clock;
  memory: Memory;
  tokenStore: TokenStore;
  signal: AbortSignal;
}>;

export type OpenAccount = Readonly<{ account: Account; tokens: Tokens | null; secrets: KnownSecrets }>;

export function openAccount(marketplace: Marketplace, surroundings: AccountSurroundings): OpenAccount {
  const { channel, transport, clock, memory, tokenStore, signal } = surroundings;
  const values = secretsOf(marketplace, channel, surroundings.variables);
  const secrets = new KnownSecrets(Object.values(Object(values)));
  const limits = new RateLimits(marketplace.limits, clock);
  let tokens: Tokens | null = null;
  // Every request in flight listens to this one signal.
  setMaxListeners(0, signal);
  const account = marketplace.open({
    settings: settingsOf(marketplace, channel, surroundings.settings),
    secrets: values,
    clock,
    limits,
    memory,
    http: (api) => httpClient(api, { transport, clock, limits, secrets, signal }),
    tokens: (login) => (tokens = new Tokens(login, tokenStore, clock, secrets)),
    sleep: (ms) => sleep(clock, ms, signal, 'poll').then(() => signal.throwIfAborted()),
  });
  return { account, tokens, secrets };
}

export function settingsOf(marketplace: Marketplace, channel: string, given: unknown): unknown {
  const parsed = marketplace.settings.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${['channels', channel, 'connector', ...path].join('.')}: ${message}`,
  );
  throw misconfigured(`the settings are not valid:\n  ${problems.join('\n  ')}`);
}

export function secretVariable(marketplace: Pick<Marketplace, 'name'>, secret: string, channel: string): string {
  return `STOCKLINE_${marketplace.name}_${secret}_${channel}`.toUpperCase().replaceAll('-', '_');
}

export function secretsOf(marketplace: Marketplace, channel: string, variables: Variables): unknown {
  const { secrets } = marketplace;
  const variable = (secret: PropertyKey): string => secretVariable(marketplace, String(secret), channel);
  const names = secrets instanceof z.ZodObject ? Object.keys(secrets.shape) : [];
  const given = Object.fromEntries(names.map((name) => [name, variables[variable(name)]?.trim() || undefined]));
  const parsed = secrets.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path: [name], message }) => {
    if (name === undefined) return `${message} (as ${variable('<NAME>')})`;
    return given[String(name)] === undefined ? `set ${variable(name)}` : `${variable(name)}: ${message}`;
  });
  throw misconfigured(`the channel ${channel} cannot log in to ${marketplace.name}: ${problems.join('; ')}`);
}
