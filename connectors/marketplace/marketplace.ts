/** All that is particular to one marketplace. The engine decides what to send and when, and remembers what it saw. */
import type { z } from 'zod';
import type { Clock } from '../../runtime/time/clock';
import type { Api, Http } from './http';
import type { PulledOrder, UnreadableOrder } from './pulled-order';
import type { RateLimit, RateLimits } from './rate-limits';
import type { Login, Tokens } from './tokens';

export interface Marketplace<Settings = unknown, Secrets = unknown> {
  /** The value of `channels.<name>.connector.marketplace`. */
  readonly name: string;
  /** The other keys of `channels.<name>.connector`, as a strict object. */
  readonly settings: z.ZodType<Settings>;
  /** An object whose key `TOKEN` is read from `STOCKLINE_<MARKETPLACE>_TOKEN_<CHANNEL>`. */
  readonly secrets: z.ZodType<Secrets>;
  /** The limits that the marketplace states, under the names that requests spend. */
  readonly limits: Readonly<Record<string, RateLimit>>;
  /** Sends no request. It is called again whenever a connector takes over. */
  open(context: Context<Settings, Secrets>): Account;
}

export type Context<Settings = unknown, Secrets = unknown> = Readonly<{
  settings: Settings;
  secrets: Secrets;
  clock: Clock;
  limits: RateLimits;
  memory: Memory;
  /** Every client that this makes shares the limits, and stops when the connector does. */
  http(api: Api): Http;
  /** Call it at most once. */
  tokens(login: Login): Tokens;
  /** Waits on the connector's clock, and throws if the connector stops. */
  sleep(ms: number): Promise<void>;
}>;

/** Notes that survive a restart. One is saved before the next page of orders is sent. */
export interface Memory {
  get(key: string): string | null;
  /** Null deletes the note. Without `keepMs` it is kept for good. */
  set(key: string, value: string | null, keepMs?: number): void;
  entries(prefix: string): [key: string, value: string][];
}

/** One seller's account. Any call may throw `Throttled`, `Refused`, `LoginNeeded`, or anything else for a failure. */
export interface Account {
  readonly pace: Pace;
  /** Proves the login with a request that changes nothing. */
  check(): Promise<Readonly<{ account: string; warnings?: readonly string[] }>>;
  /** Every listing, a page at a time, with those that are to be left alone. */
  listings(): AsyncIterable<readonly Listing[]>;
  /** The listings made since about this time, if the marketplace can tell cheaply. Others may be among them. */
  newListings?(since: number): AsyncIterable<readonly Listing[]>;
  /** These listings as they are now. One that is left out no longer exists. */
  read(listings: readonly Listing[]): Promise<readonly Listing[]>;
  /**
   * The orders that changed since the cursor, or the open ones if it is null. It ends once it has given all that was
   * visible when it began. Repeats are harmless, so overlap generously.
   */
  orders(cursor: string | null): AsyncIterable<OrderPage>;
  /** Sets quantities, and returns only the changes that were not taken. */
  push(changes: readonly Change[]): Promise<readonly Untaken[]>;
  readonly bulkUpload?: BulkUpload;
  /** Cancels or refunds the units, with no restock. It may be called again, so it first looks for its own work. */
  reject(rejection: Rejection): Promise<RejectionResult>;
}

export type Pace = Readonly<{
  /** The most changes in one `push`, and the most listings in one `read`. */
  pushSize: number;
  readSize: number;
  /** How many full calls of `push` the limits allow in a second. */
  pushesPerSecond: number;
  /** The most calls of `push` in flight. The default is 4. */
  concurrency?: number;
  /** The most pushes of one listing in a day, and the IANA zone whose midnight renews them. */
  dailyBudget?: Readonly<{ pushes: number; timeZone: string }>;
  /** True if `push` answers `stale` when a listing does not show `listing.quantity`. It saves a read before each push. */
  comparesAndSets?: boolean;
  /** How long a push that was taken may need to show in `read`. The default is 0. */
  applyDelayMs?: number;
  /** The time between pulls of orders. */
  pullIntervalMs: number;
  /** How long a new order may need to show in `orders`. The default is 0. */
  orderDelayMs?: number;
  /** The rest between scans of `listings`. The default is 30 s for each page, from 5 minutes to an hour. */
  scanIntervalMs?: number;
}>;

export type Listing = Readonly<{
  /** It names one quantity on the marketplace, and never changes. */
  id: string;
  sku: string | null;
  /** What is left to sell. It is 0 for a listing that ended by selling out, and for one with no quantity. */
  quantity: number;
  title?: string;
  /** Why nothing may be pushed to it, not even a zero: `untracked`, `auction`, `fulfilled by Amazon`. */
  leaveAlone?: string;
  /** The most that the marketplace lets it show. */
  maxQuantity?: number;
  /** Whatever else `read` and `push` need, such as a parent's id. It is stored, so keep it short. */
  details?: string;
}>;

/** `listing` is as it was last read or pushed, without its title. */
export type Change = Readonly<{ listing: Listing; quantity: number }>;

export type Untaken = Readonly<{
  id: string;
  /** `stale`: it shows another quantity than was expected. `untried`: it is sound, and another row spoilt the call. */
  kind: 'refused' | 'stale' | 'untried';
  /** In the marketplace's own words. */
  reason: string;
}>;

/** Many changes that the marketplace applies in its own time. Each listing is read back once the upload has ended. */
export interface BulkUpload {
  /** Fewer changes than this go by `push`, as zeros always do. */
  readonly minSize: number;
  readonly maxSize: number;
  /** Returns the upload's id. */
  submit(changes: readonly Change[]): Promise<string>;
  /** True once it can change nothing more, whether or not it succeeded. */
  hasEnded(id: string): Promise<boolean>;
}

export type OrderPage = Readonly<{
  orders: readonly (PulledOrder | UnreadableOrder)[];
  /** Where to resume once these orders are in the log. Leave it out where resuming would miss some. */
  cursor?: string;
}>;

export type Rejection = Readonly<{
  /** The same at each try, so it can serve as an idempotency key. It is 32 hexadecimal digits. */
  id: string;
  orderId: string;
  lineId: string;
  sku: string;
  quantity: number;
  /** An earlier try may have acted. Where that cannot be looked up, and a repeat would refund twice, ask a person. */
  mayHaveActed: boolean;
  /** The rejected units of every line of the order, this one included, for a marketplace that cancels only whole orders. */
  rejectedLines: readonly Readonly<{ lineId: string; quantity: number }>[];
}>;

/** `done` also covers units that were already cancelled or refunded. `askPerson` says why the connector cannot act. */
export type RejectionResult = 'done' | Readonly<{ askPerson: string }>;

/** Infers the types of the settings and the secrets. */
export function defineMarketplace<Settings, Secrets>(
  marketplace: Marketplace<Settings, Secrets>,
): Marketplace<Settings, Secrets> {
  return marketplace;
}
