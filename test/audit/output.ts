import { Lists, Sums } from './collections';
import type { Findings } from './findings';
import { entriesIn } from './ledger-entries';
import { asParts } from './traffic/kit-orders';
import { firstName } from './traffic/renames';

const ON_HAND = { RESTOCK: 1, RETURN: 1, ADJUST: 1, FULFILL: -1 };
const RESERVED = { RESERVE: 1, RELEASE: -1, FULFILL: -1 };

/** What the deployment wrote to its topics, summed up. */
export class Output {
  /** By `sku/warehouse`. */
  readonly onHand = new Sums();
  readonly reserved = new Sums();
  /** By the increment's id. */
  readonly bookings = new Sums();
  /** These three are by `holder sku`, where the holder is an order or a lot. */
  readonly held = new Sums();
  readonly overdrawn = new Set<string>();
  readonly outcomes = new Lists<string>();
  /** The last message, by `channel sku`. */
  readonly availability = new Map<string, { version: number; available: number }>();
  readonly versionJumps: string[] = [];
  readonly settlements = new Lists<string>();
  /** The ids of the apologies, by recipient. */
  readonly apologies = new Lists<string>();
  readonly deadLetters = new Set<string>();
  /** By SKU: on hand less reserved, and the level that each warehouse's count implies while it stands discarded. */
  readonly free = new Sums();
  private readonly discarded = new Map<string, Map<string, { at: number; level: number }>>();

  constructor(private readonly findings: Findings) {}

  read(topic: string, bytes: Buffer): void {
    if (topic === 'ledger.changes') {
      for (const entry of entriesIn(bytes)) this.book(entry);
    } else if (topic === 'dead-letters') {
      // A large record is cut, and so is no longer JSON.
      const start = bytes.toString('utf8', 0, 300);
      this.deadLetters.add(/"eventId":"(.*?)"/.exec(start)?.[1] ?? start);
    } else this.readJson(topic, JSON.parse(String(bytes)));
  }

  private readJson(topic: string, value): void {
    if (topic === 'auction.settlements') this.settlements.add(value.lotId, `${value.status} ${value.escrow}`);
    else if (topic === 'orders.outcomes') {
      // An outcome is sent again when its reservation moves to another warehouse.
      for (const { sku } of value.moved ? [] : asParts(value)) {
        this.outcomes.add(`${value.channel}/${value.orderId} ${firstName(sku)}`, value.outcome);
      }
    } else if (topic !== 'notifications') this.readAvailability(value);
    else if (value.kind === 'oversell_apology') this.apologies.add(value.recipient, value.id);
  }

  private book(entry): void {
    const { sku, warehouse, type, quantity, cause, reference, reason } = entry;
    const [onHand, reserved] = [(ON_HAND[type] ?? 0) * quantity, (RESERVED[type] ?? 0) * quantity];
    this.onHand.add(`${firstName(sku)}/${warehouse}`, onHand);
    this.reserved.add(`${firstName(sku)}/${warehouse}`, reserved);
    this.free.add(sku, onHand - reserved);
    this.followDiscarded(entry, onHand);
    if (cause === 'increment' && reason !== 'already in a count') this.bookings.add(reference, 1);
    if (reserved === 0) return;
    const key = `${reference} ${firstName(sku)}`;
    // A sale hands the lot's units to its order, which is no new promise.
    this.held.add(key.replace(/^auction\//, ''), reserved);
    // Nor is a reservation's move to another warehouse.
    if (reserved > 0 && !reason?.startsWith('routed') && this.mostFree(sku) < 0) this.overdrawn.add(key);
  }

  private followDiscarded({ sku, warehouse, cause, reason, occurredAt }, moved: number): void {
    const counts = this.discarded.get(sku);
    const implied = cause === 'count' && /it implies (-?[\d.]+)/.exec(reason);
    if (implied) this.discarded.set(sku, new Map(counts).set(warehouse, { at: occurredAt, level: Number(implied[1]) }));
    else if (cause === 'count' && moved !== 0) counts?.delete(warehouse);
    else if (occurredAt > counts?.get(warehouse)?.at) counts.get(warehouse).level += moved;
  }

  /** Orders are judged by a discarded count. One that ends it may leave no entry, so the higher reading is taken. */
  private mostFree(sku: string): number {
    let free = this.free.of(sku);
    for (const [warehouse, { level }] of this.discarded.get(sku) ?? []) {
      free += Math.max(0, level - this.onHand.of(`${firstName(sku)}/${warehouse}`));
    }
    return free;
  }

  private readAvailability({ channel, sku, version, available, delta }): void {
    const key = `${channel} ${sku}`;
    const last = this.availability.get(key) ?? { version: 0, available: 0 };
    const step = `the version of ${key} went from ${last.version} to ${version}`;
    if (version <= last.version) this.findings.report('versions', step);
    else if (version > last.version + 1) this.versionJumps.push(step);
    this.findings.same('versions', `the delta of ${key} in version ${version}`, delta, available - last.available);
    this.availability.set(key, { version, available });
  }
}
