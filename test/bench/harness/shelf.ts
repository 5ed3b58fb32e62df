import { setImmediate as nextTurn } from 'node:timers/promises';
import { readAll } from '../../../runtime/log/read';
import type { Connection } from '../../../runtime/service';
import { Wakeup } from '../../../runtime/time/clock';
import { type Availability, availability } from '../../../schemas/topics/outbound';

export const skuName = (sku: number) => `SKU-${sku}`;
const skuNumber = (name: string) => Number(name.slice('SKU-'.length));

/** What the input should make of each SKU, beside what one channel has been told in committed records. */
export class Shelf {
  readonly expected: Int32Array;
  /** Units that are expected and have not been seen, apart from those of probes. */
  gap = 0;
  /** What to call when a probed SKU changes. */
  readonly probes = new Map<number, () => void>();
  /** Rings after each page. */
  readonly changed: Wakeup;
  private readonly seen: Int32Array;
  private readonly arrived: Wakeup;
  private watching = true;

  constructor(
    private readonly connection: Connection,
    skus: number,
  ) {
    this.expected = new Int32Array(skus);
    this.seen = new Int32Array(skus);
    this.changed = new Wakeup(connection.clock);
    this.arrived = new Wakeup(connection.clock);
  }

  expect(sku: number, change: number): void {
    this.expected[sku] += change;
    this.gap += change;
  }

  /** Follows the channel until `stop`. It decodes by itself, because `followTopic` makes JSON of every record. */
  async watch(channel: string, partitions: number): Promise<void> {
    const topic = availability(channel);
    const decoder = this.connection.wire.decoder(topic);
    const cursors = Array.from({ length: partitions }, (_, partition) =>
      this.connection.log.follow({ topic: topic.name, partition, offset: 0 }, this.arrived.trigger),
    );
    while (this.watching) {
      for (const cursor of cursors) {
        const page = cursor.take();
        if (!page) continue;
        await decoder.prepare(page.records.slice(0, 1));
        for (const record of page.records) this.see(decoder.decode(record));
        this.changed.trigger();
        this.arrived.trigger();
        // Probes must go out on time while a count's output is being read.
        if (page.records.length > 1000) await nextTurn();
      }
      await this.arrived.wait(1000);
    }
    for (const cursor of cursors) cursor.close();
  }

  stop(): void {
    this.watching = false;
    this.arrived.trigger();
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
    const probe = this.probes.get(sku);
    if (!probe) {
      this.gap -= delta;
      return;
    }
    this.probes.delete(sku);
    probe();
  }
}
