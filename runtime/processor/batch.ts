import type { PackHeader } from '../codec/pack';
import type { Write } from '../log/log';
import { Writes } from '../log/writes';
import type { Connection } from '../service';
import { addDeadLetter } from '../stages/dead-letter';
import { Packs } from '../stages/message-sender';
import { Originals, type Refusal } from '../stages/originals';
import { deadLettersTopic, type Topic, type TopicBase } from '../topic';

/** The first few records foretell the size of the rest. */
const SAMPLE = 16;
const MARGIN = 1.1;
/** What a broker takes in one batch of a topic that sets no limit, with some room for the batch's header. */
const DEFAULT_MAX_BYTES = 2 ** 20;
const BATCH_HEADER_BYTES = 128;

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
  async encode(connection: Connection & Readonly<{ topics: ReadonlyMap<string, TopicBase> }>): Promise<void> {
    this.recorded.seal();
    // Only packs are inside so far. They are kept, whereas messages are soon read and trimmed, and not worth compressing.
    for (const { records } of this.inside.list()) records.compress = true;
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
    for (const write of [...this.inside.list(), ...this.outside.list()])
      checkSize(write, connection.topics.get(write.topic));
  }
}

/** The broker's refusal would end the commit of every partition, and again after every restart. */
function checkSize({ topic, records }: Write, spec: TopicBase | undefined): void {
  const limit = Number(spec?.config['max.message.bytes'] ?? DEFAULT_MAX_BYTES) - BATCH_HEADER_BYTES;
  const large = records.byteLength > limit && records.bodies().find(({ bytes }) => bytes.length > limit);
  if (large) throw new RangeError(`a record for ${topic} has ${large.bytes.length} bytes, and may have ${limit}`);
}
