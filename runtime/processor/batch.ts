import type { PackHeader } from '../codec/pack';
import type { LogPosition } from '../log/log';
import { readRange } from '../log/read';
import type { LogRecord } from '../log/record-batch';
import { Writes } from '../log/writes';
import type { Connection } from '../service';
import { addDeadLetter, type Original } from '../stages/dead-letter';
import { Packs } from '../stages/message-sender';
import { deadLettersTopic, type Topic } from '../topic';

/** The first few records foretell the size of the rest. */
const SAMPLE = 16;
const MARGIN = 1.1;

export type Refusal = Readonly<{ source: LogPosition; relayed: boolean; message: unknown; cause: string }>;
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
    for (const { source, relayed, message, cause } of this.refusals) {
      const original = (relayed && (await originals.at(source))) || standIn(message);
      addDeadLetter(this.outside.to(deadLettersTopic.name, 0), source, original, cause);
    }
  }
}

/** For a command, or for input that retention has already deleted. */
function standIn(message: unknown): Original {
  return { key: null, value: Buffer.from(JSON.stringify(message)), headers: [] };
}

/** Reads refused input back from its topic, which spares every other message from carrying its original bytes. */
class Originals {
  private readonly pages = new Map<string, readonly LogRecord[]>();

  constructor(private readonly connection: Connection) {}

  async at(source: LogPosition): Promise<LogRecord | undefined> {
    const key = `${source.topic}/${source.partition}`;
    const find = (): LogRecord | undefined => this.pages.get(key)?.find(({ offset }) => offset === source.offset);
    if (find()) return find();
    const [bounds] = await this.connection.log.bounds([source]);
    if (!bounds || source.offset < bounds.start) return undefined;
    for await (const { records } of readRange(this.connection, source, bounds.end)) {
      this.pages.set(key, records);
      break;
    }
    return find();
  }
}
