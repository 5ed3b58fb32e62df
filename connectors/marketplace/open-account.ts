import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import { misconfigured } from '../../runtime/errors';
import { type Variables, variableName } from '../../runtime/hosting/variables';
import { type Clock, sleep } from '../../runtime/time/clock';
import { describe, Failed, Refused, Throttled } from '../kit/verdict';
import { httpClient } from './http';
import type { Account, Marketplace, Memory } from './marketplace';
import { RateLimits } from './rate-limits';
import { KnownSecrets } from './secrets';
import { LoginNeeded, type TokenStore, Tokens } from './tokens';
import type { Transport } from './transport';

const COMMON_SETTINGS = ['marketplace', 'mode', 'pullSeconds', 'scanMinutes'];

export type AccountSurroundings = Readonly<{
  channel: string;
  /** `channels.<name>.connector`. */
  settings: object;
  variables: Variables;
  transport: Transport;
  clock: Clock;
  memory: Memory;
  tokenStore: TokenStore;
  signal: AbortSignal;
}>;

export type OpenAccount = Readonly<{
  account: Account;
  tokens: Tokens | null;
  /** Whatever the account throws or says must pass through one of these before it is logged or shown. */
  explain(error: unknown): Error;
  hide(text: string): string;
}>;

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
  return { account, tokens, explain: (error) => withoutSecrets(error, secrets), hide: (text) => secrets.hide(text) };
}

/** Keeps the kind of the kit's own errors, which decides what happens next. */
function withoutSecrets(error: unknown, secrets: KnownSecrets): Error {
  const message = secrets.hide(describe(error));
  if (error instanceof Throttled) return new Throttled(error.retryAfter, message);
  if (error instanceof Failed) return new Failed(message, error.status, error.retryAfter);
  if (error instanceof LoginNeeded) return new LoginNeeded(message);
  return error instanceof Refused ? new Refused(message) : new Error(message);
}

export function settingsOf(marketplace: Marketplace, channel: string, given: object): unknown {
  const own = Object.entries(given).filter(([key]) => !COMMON_SETTINGS.includes(key));
  const parsed = marketplace.settings.safeParse(Object.fromEntries(own));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${['channels', channel, 'connector', ...path].join('.')}: ${message}`,
  );
  throw misconfigured(`the settings are not valid:\n  ${problems.join('\n  ')}`);
}

export function secretsOf(marketplace: Marketplace, channel: string, variables: Variables): unknown {
  const { secrets } = marketplace;
  const variable = (secret: PropertyKey): string => variableName(marketplace.name, String(secret), channel);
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
