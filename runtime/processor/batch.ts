import type { PackHeader } from '../codec/pack';
import { Writes } from '../log/writes';
import type { Connection } from '../service';
import { addDeadLetter } from '../stages/dead-letter';
import { Packs } from '../stages/message-sender';
import { Originals, type Refusal } from '../stages/originals';
import { deadLettersTopic, type Topic } from '../topic';

/** The first few records foretell the size of the rest. */
const SAMPLE = 16;
const MARGIN = 1.1;

type Emitted = Readonly<{ topic: Topic<unknown>; partition: number; value: unknown }>;

/** All that one partition's batch has to say, apart from its rows. */
export class Batch {
  /** Goes inside the transaction, to this partition of the service's own topics. */
  readonly inside = new Writes();
  /** Goes to shared topics after the commit, so that a dead writer's transaction never blocks their readers. */
  readonly outside = new Writes();
  readonly recorded: Packs;
  readonly messages: Packs;
  readonly published = new Map<Topic<unknown>, unknown[]>();
  readonly emitted: Emitted[] = [];
  readonly refusals: Refusal[] = [];
  readonly afterCommit: (() => void)[] = [];

  constructor(
    private readonly partition: number,
    header: PackHeader,
  ) {
    this.recorded = new Packs(this.inside, { ...header, source: '' });
    this.messages = new Packs(this.outside, header);
  }

  /** Encoding waits until now because it may need the registry, and handlers cannot wait. */
  async encode(connection: Connection): Promise<void> {
    this.recorded.seal();
    this.messages.seal();
    for (const [topic, values] of this.published) {
      const encoder = await connection.wire.encoder(topic);
      const records = this.inside.to(topic.name, this.partition);
      for (const value of values) {
        encoder.add(records, value);
        if (records.count === SAMPLE) records.expect((records.byteLength / SAMPLE) * values.length * MARGIN);
      }
    }
    this.published.clear();
    for (const { topic, partition, value } of this.emitted) {
      (await connection.wire.encoder(topic)).add(this.outside.to(topic.name, partition), value);
    }
    const originals = new Originals(connection);
    for (const refusal of this.refusals) {
      const original = await originals.of(refusal);
      addDeadLetter(this.outside.to(deadLettersTopic.name, 0), refusal.source, original, refusal.cause);
    }
  }
}
