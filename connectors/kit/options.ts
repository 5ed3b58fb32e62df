import { z } from 'zod';
import { misconfigured } from '../../runtime/errors';
import { HOUR_MS } from '../../schemas/values';

/** A SKU's availability, as it is to be pushed. */
export type Figure = Readonly<{
  sku: string;
  /** The absolute quantity to put on the listing. */
  available: number;
  /** Rises with each change, so it can serve as an idempotency key together with the SKU. */
  version: number;
}>;

export type RefusedRow = Readonly<{ sku: string; reason: string }>;

/** The rows that it does not name were taken. */
export type PushResult = Readonly<{
  refused?: readonly RefusedRow[];
  /** The SKUs that needed no request, and so spend none of their daily budget. */
  unchanged?: readonly string[];
}>;

export type OrderOutcome = Readonly<{
  /** The same each time this outcome is delivered. */
  id: string;
  orderId: string;
  lineId: string;
  sku: string;
  /** Rounded up to whole units. */
  quantity: number;
  /** The unrounded quantity, such as `'2.25'`, if it has a fraction. */
  exact?: string;
  /** `rejected` means: cancel and refund this many units of the line. */
  outcome: 'reserved' | 'rejected' | 'backordered' | 'unmatched';
}>;

/** Pass `signal` on to the request. It aborts at the timeout, and when another instance is to take over. */
export type Call = Readonly<{ signal: AbortSignal }>;

/** `decidedAt` is in epoch milliseconds, and is the same at each try. */
export type OutcomeCall = Call & Readonly<{ decidedAt: number }>;

export type Limits = Readonly<{
  /** The most SKUs in one push. The default is 100. */
  batchSize: number;
  /** Calls of `push` and `onOutcome` together, evenly spaced. It may be a fraction. The default is 10. */
  requestsPerSecond: number;
  /** The most calls in flight. The default is 4. */
  concurrency: number;
  /** When a call's signal aborts. The default is 30 seconds. */
  timeoutMs: number;
  /** The most pushes of one SKU in a day, of which the last is kept for a zero. The default is no limit. */
  dailyBudget: number | null;
  /** The IANA zone whose midnight renews the budget. The default is UTC. */
  timeZone: string;
}>;

export type ConnectorOptions = Partial<Limits> &
  Readonly<{
    channel: string;
    /** Resolves once the channel shows the quantities. Throw `Throttled`, `Refused`, or anything else for a failure. */
    // biome-ignore lint/suspicious/noConfusingVoidType: An async function with no return statement must fit.
    push(batch: readonly Figure[], call: Call): Promise<PushResult | void>;
    /** Called until it resolves. Without it, each rejection raises an alert and is kept until there is a handler. */
    onOutcome?(outcome: OrderOutcome, call: OutcomeCall): Promise<unknown>;
    /** Spends no requests on the outcomes that need no action. */
    onlyRejections?: boolean;
    /** Reads on in a topic that has lost records, where the default is to halt. */
    acceptLostInput?: boolean;
  }>;

/** The options, with every limit filled in. */
export type Plan = ConnectorOptions &
  Limits &
  Readonly<{
    /** Says whether a change needs a push. One that does not is acked at once, unless it is `ignored`. */
    triage?(change: Figure): 'push' | 'taken' | 'ignored';
    /** Hears of every outcome as it is read, whether or not it is to be delivered. */
    observe?(outcome: OrderOutcome): void;
    /** Keeps `onOutcome` to one call at a time. */
    serialOutcomes?: boolean;
  }>;

const callback = z.custom((value) => typeof value === 'function', 'expected a function');

const schema = z.strictObject({
  channel: z.string().min(1),
  push: callback,
  onOutcome: callback.optional(),
  onlyRejections: z.boolean().optional(),
  acceptLostInput: z.boolean().optional(),
  batchSize: z.int().min(1).max(25_000).default(100),
  requestsPerSecond: z.number().positive().default(10),
  concurrency: z.int().min(1).max(256).default(4),
  timeoutMs: z
    .int()
    .min(1)
    .max(24 * HOUR_MS)
    .default(30_000),
  dailyBudget: z.int().min(2).nullable().default(null),
  timeZone: z.string().refine(isTimeZone, 'expected an IANA time zone, such as Europe/Warsaw').default('UTC'),
});

export function planOf(options: ConnectorOptions): Plan {
  const parsed = schema.safeParse(options);
  if (parsed.success) return { ...parsed.data, push: options.push, onOutcome: options.onOutcome };
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw misconfigured(`the connector's options are not valid:\n  ${problems.join('\n  ')}`);
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}
