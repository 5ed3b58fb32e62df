import { setImmediate as nextTurn } from 'node:timers/promises';
import { readAll } from '../../../runtime/log/read';
import type { Connection } from '../../../runtime/service';
import { Wakeup } from '../../../runtime/time/clock';
import type { Topic } from '../../../runtime/topic';
import { type Availability, availability, type Outcome, orderOutcomes } from '../../../schemas/topics/outbound';

export const skuName = (sku: number) => `SKU-${sku}`;
const skuNumber = (name: string) => Number(name.slice('SKU-'.length));

/** What the input should make of each SKU, beside what one channel has been told in committed records. */
export class Shelf {
  readonly expected: Int32Array;
  /** Units that are expected and have not been seen, apart from those of probes. */
  gap = 0;
  /** The same for order lines that have had no outcome. */
  unanswered = 0;
  /** For each probed SKU, how many of its figures and outcomes are awaited, and what to call after the last. */
  readonly probes = new Map<number, { awaited: number; done(): void }>();
  /** Rings after each page. */
  readonly changed: Wakeup;
  private readonly seen: Int32Array;
  private readonly arrivals: Wakeup[] = [];
  private watching = true;

  constructor(
    private readonly connection: Connection,
    skus: number,
  ) {
    this.expected = new Int32Array(skus);
    this.seen = new Int32Array(skus);
    this.changed = new Wakeup(connection.clock);
  }

  expect(sku: number, change: number): void {
    this.expected[sku] += change;
    this.gap += change;
  }

  expectOrderLine(sku: number): void {
    this.expect(sku, -1);
    this.unanswered++;
  }

  get isComplete(): boolean {
    return this.gap === 0 && this.unanswered === 0;
  }

  /** Follows the channel and the outcomes until `stop`. */
  watch(channel: string, partitions: number): Promise<unknown> {
    return Promise.all([
      this.follow(availability(channel), partitions, (figure) => this.see(figure)),
      this.follow(orderOutcomes, partitions, (outcome) => this.seeOutcome(outcome)),
    ]);
  }

  /** It decodes by itself, because `followTopic` makes JSON of every record. */
  private async follow<T>(topic: Topic<T>, partitions: number, see: (value: T) => void): Promise<void> {
    const arrived = new Wakeup(this.connection.clock);
    this.arrivals.push(arrived);
    const decoder = this.connection.wire.decoder(topic);
    const cursors = Array.from({ length: partitions }, (_, partition) =>
      this.connection.log.follow({ topic: topic.name, partition, offset: 0 }, arrived.trigger),
    );
    while (this.watching) {
      for (const cursor of cursors) {
        const page = cursor.take();
        if (!page) continue;
        await decoder.prepare(page.records.slice(0, 1));
        for (const record of page.records) see(decoder.decode(record));
        this.changed.trigger();
        arrived.trigger();
        // Probes must go out on time while a count's output is being read.
        if (page.records.length > 1000) await nextTurn();
      }
      await arrived.wait(1000);
    }
    for (const cursor of cursors) cursor.close();
  }

  stop(): void {
    this.watching = false;
    for (const arrived of this.arrivals) arrived.trigger();
  }

  /** Throws unless every SKU stands at its expected figure. */
  check(figures = this.seen): void {
    const sku = this.expected.findIndex((units, index) => units !== figures[index]);
    if (sku >= 0) throw new Error(`${skuName(sku)} ended at ${figures[sku]}, and not at ${this.expected[sku]}`);
  }

  /** The same for a channel that was not watched. */
  async checkChannel(channel: string, partitions: number): Promise<void> {
    const topic = availability(channel);
    const decoder = this.connection.wire.decoder(topic);
    const figures = new Int32Array(this.expected.length);
    for (let partition = 0; partition < partitions; partition++) {
      for await (const { records } of readAll(this.connection, topic.name, partition)) {
        await decoder.prepare(records.slice(0, 1));
        for (const record of records) {
          const { sku, available } = decoder.decode(record);
          figures[skuNumber(sku)] = available;
        }
      }
    }
    this.check(figures);
  }

  private see({ sku: name, delta, available }: Availability): void {
    const sku = skuNumber(name);
    this.seen[sku] = available;
    if (!this.tellProbe(sku)) this.gap -= delta;
  }

  private seeOutcome({ sku, outcome }: Outcome): void {
    if (outcome !== 'reserved') throw new Error(`a line of ${sku} was ${outcome}`);
    if (!this.tellProbe(skuNumber(sku))) this.unanswered--;
  }

  private tellProbe(sku: number): boolean {
    const probe = this.probes.get(sku);
    if (probe && --probe.awaited === 0) {
      this.probes.delete(sku);
      probe.done();
    }
    return probe !== undefined;
  }
}
