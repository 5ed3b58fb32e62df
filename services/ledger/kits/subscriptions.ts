import type { Context } from '../../../domain/service';
import { type Timer, timer } from '../../../runtime/service';
import { keyParts, type Rows, rowKey } from '../../../runtime/table';
import { type Definition, partsOf } from '../../../schemas/messages/definition';
import { ledgerLive } from '../../../schemas/messages/ledger';
import type { KitMessage } from '../../../schemas/messages/ledger-kits';
import type { Sku } from '../stock/sku';
import { kitsByPartTable, type Subscription, subscriptionTable } from './parts';

/** The kits that one batch reviews as their parts' messages arrive, and those that it reviews from the timer. */
const KITS_AT_ONCE = 500;
const FAN_OUT_SLICE = 100;

/** Keeps a partition's kits and names subscribed to their parts, and has them reviewed when a part changes. */
export class Subscriptions {
  private readonly subscriptions: Rows<Subscription>;
  private readonly kitsByPart: Rows<boolean>;
  private roomAtOnce = KITS_AT_ONCE;
  private roomInSlice = FAN_OUT_SLICE;

  constructor(
    private readonly context: Context,
    private readonly reviewKit: (name: string) => Sku,
  ) {
    this.subscriptions = context.rows(subscriptionTable);
    this.kitsByPart = context.rows(kitsByPartTable);
  }

  /** Subscribes a SKU to each of its parts that it is not subscribed to, and ends what only `before` had. */
  update({ name, row }: Sku, before: Definition | null = null): void {
    const parts = new Set(partsOf(row.definition).map(({ sku }) => sku));
    for (const part of parts) this.add(part, name);
    for (const { sku: part } of partsOf(before)) if (!parts.has(part)) this.remove(part, name);
  }

  onPartChanged({ sku: part, version, stock, causedAt }: KitMessage<'partChanged'>): void {
    const subscription = this.subscriptions.get(part);
    if (!subscription || version <= subscription.version) return;
    subscription.version = version;
    subscription.stock = stock;
    this.subscriptions.put(part, subscription);
    const { kits, fanOut } = subscription;
    if (fanOut) {
      if (fanOut.after !== null) fanOut.changedAt ??= causedAt;
    } else if (kits <= Math.min(FAN_OUT_SLICE, this.roomAtOnce)) {
      this.roomAtOnce -= this.review(part, null, kits, causedAt).length;
    } else subscription.fanOut = { dueAt: this.context.now, causedAt, after: null, changedAt: null };
  }

  timer(): Timer<unknown> {
    return timer({ table: subscriptionTable, fire: (part, subscription) => this.fanOut(part, subscription) });
  }

  endBatch(): void {
    this.roomAtOnce = KITS_AT_ONCE;
    this.roomInSlice = FAN_OUT_SLICE;
  }

  /** Reviews a slice of a part's kits. Changes that come during one pass share the next, so a busy part builds no backlog. */
  private fanOut(part: string, subscription: Subscription): void {
    const { fanOut } = subscription;
    if (!fanOut || this.roomInSlice <= 0) return;
    const keys = this.review(part, fanOut.after, FAN_OUT_SLICE, fanOut.causedAt);
    this.roomInSlice -= keys.length;
    // The oldest due row fires first, so parts take turns.
    fanOut.dueAt = this.context.now;
    fanOut.after = keys[FAN_OUT_SLICE - 1] ?? null;
    if (fanOut.after === null) {
      const { changedAt } = fanOut;
      subscription.fanOut = changedAt === null ? null : { ...fanOut, causedAt: changedAt, changedAt: null };
    }
    this.subscriptions.put(part, subscription);
  }

  /** Returns the keys in `kitsByPart` of the kits that it has had reviewed. */
  private review(part: string, after: string | null, limit: number, causedAt: number): string[] {
    const keys = this.kitsByPart.scan({ prefix: rowKey(part, ''), after, limit }).map(([key]) => key);
    for (const key of keys) {
      const [, name = ''] = keyParts(key);
      const kit = this.reviewKit(name);
      kit.causedAt = Math.min(kit.causedAt, causedAt);
    }
    return keys;
  }

  private add(part: string, kit: string): void {
    if (this.kitsByPart.get(rowKey(part, kit))) return;
    this.kitsByPart.put(rowKey(part, kit), true);
    const subscription = this.subscriptions.get(part) ?? { kits: 0, version: 0, stock: null, fanOut: null };
    if (subscription.kits++ === 0) this.tellPart('subscribe', part);
    this.subscriptions.put(part, subscription);
  }

  private remove(part: string, kit: string): void {
    const subscription = this.subscriptions.get(part);
    // After a restore, a kit may change before it has subscribed again.
    if (!subscription || !this.kitsByPart.get(rowKey(part, kit))) return;
    this.kitsByPart.delete(rowKey(part, kit));
    if (--subscription.kits > 0) this.subscriptions.put(part, subscription);
    else {
      this.subscriptions.delete(part);
      this.tellPart('unsubscribe', part);
    }
  }

  private tellPart(type: 'subscribe' | 'unsubscribe', sku: string): void {
    const { context } = this;
    context.send(ledgerLive, sku, { type, sku, partition: context.partition });
  }
}
