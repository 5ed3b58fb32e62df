import { type ErrorCode, messageOf, StocklineError } from '../../errors';
import { errorCodes } from './kafkajs';

/** The Kafka error codes that are handled by name. */
export const Code = {
  none: 0,
  offsetOutOfRange: 1,
  unknownTopic: 3,
  noLeader: 5,
  illegalGeneration: 22,
  unknownMember: 25,
  rebalancing: 27,
  topicForbidden: 29,
  topicExists: 36,
  concurrentTransactions: 51,
  notAttempted: 55,
} as const;

/** The codes that trying again cannot cure. Every other code is retried, including those of future brokers. */
const FINAL: readonly Readonly<{ codes: readonly number[]; meaning: ErrorCode; advice?: string }>[] = [
  { codes: [Code.offsetOutOfRange], meaning: 'out_of_range' },
  { codes: [Code.illegalGeneration, Code.unknownMember, Code.rebalancing], meaning: 'unavailable' },
  // A wrong sequence, epoch, transaction state or producer id.
  { codes: [45, 47, 48, 49, 59, 90, 120], meaning: 'fenced' },
  {
    codes: [Code.topicForbidden, 30, 31, 53],
    meaning: 'misconfigured',
    advice: 'Grant the ACLs that docs/security.md lists',
  },
  { codes: [10, 18], meaning: 'misconfigured', advice: "The topic's max.message.bytes is too low for this record" },
  {
    codes: [38],
    meaning: 'misconfigured',
    advice: 'Set STOCKLINE_REPLICATION to no more than the number of brokers',
  },
  // A name, setting, limit, policy or version that the broker does not accept.
  { codes: [12, 17, 23, 24, 26, 28, 32, 33, 34, 35, 37, 40, 42, 43, 44, 50, 58, 81, 87], meaning: 'misconfigured' },
];

/** A broker's answer that carries an error code. */
export class BrokerRefusal extends Error {
  constructor(
    readonly code: number,
    detail?: string,
  ) {
    const known = errorCodes.find((each) => each.code === code);
    super(`${detail || known?.message || 'The broker refused'} (${known?.type ?? `error ${code}`})`);
  }
}

/** The cluster's metadata has no such topic or partition. A leader that says so may only be behind. */
export class Missing extends Error {}

export function throwIfRefused(code: number, detail?: string): void {
  if (code !== Code.none) throw new BrokerRefusal(code, detail);
}

export function isRefusal(error: unknown, ...codes: number[]): error is BrokerRefusal {
  return error instanceof BrokerRefusal && codes.includes(error.code);
}

type KafkajsError = { type?: string; code?: unknown; errors?: unknown[]; partitions?: { error: unknown }[] };

/** kafkajs reports a broker's code in three shapes. */
export function refusalIn(error: unknown): BrokerRefusal | null {
  if (typeof error !== 'object' || error === null) return null;
  const { type, code, errors, partitions }: KafkajsError = error;
  if (type !== undefined && typeof code === 'number') return new BrokerRefusal(code, messageOf(error));
  return refusalIn(errors?.[0] ?? partitions?.[0]?.error);
}

/** A broker hears of a new topic a moment after the controller does. */
const NEW_TOPIC_GRACE_MS = 2000;
const LONGEST_DELAY_MS = 500;
const ROUTINE_FAILURE_MS = 2000;

/** Decides, for one piece of work, whether and when to try again. */
export class Attempts {
  private readonly started = performance.now();
  private missingSince: number | null = null;
  private count = 0;

  /** `action` completes "Cannot ...". */
  constructor(private readonly action: string) {}

  /** Elections, and the first use of a topic or a group, fail for a moment. That is not worth a warning. */
  get lasting(): boolean {
    return performance.now() - this.started > ROUTINE_FAILURE_MS;
  }

  /** How long to wait after this failure, or the error to give up with. */
  after(error: unknown, timeoutMs: number): number | StocklineError {
    const now = performance.now();
    if (error instanceof StocklineError) return error;
    const final = FINAL.find(({ codes }) => isRefusal(error, ...codes));
    if (final) return this.failure(final.meaning, error, final.advice);

    this.missingSince = error instanceof Missing ? (this.missingSince ?? now) : null;
    if (this.missingSince === null) {
      if (now - this.started > timeoutMs) return this.failure('unavailable', error);
    } else if (now - this.missingSince > NEW_TOPIC_GRACE_MS) {
      return this.failure('misconfigured', error, 'Run "stockline apply" first');
    }
    this.count++;
    // The previous transaction's markers are being written, which takes about as long as one round trip.
    if (isRefusal(error, Code.concurrentTransactions)) return Math.min(Math.ceil(this.count / 3), 20);
    return Math.min(5 * 2 ** this.count, LONGEST_DELAY_MS) * (0.75 + Math.random() / 2);
  }

  private failure(meaning: ErrorCode, cause: unknown, advice?: string): StocklineError {
    const message = `Cannot ${this.action}: ${messageOf(cause)}${advice ? `. ${advice}` : ''}`;
    return new StocklineError(meaning, message, { cause });
  }
}
