import { type PackHeader, PackWriter } from '../codec/pack';
import { partitionFor } from '../log/partitioner';
import type { Writes } from '../log/writes';
import { type PackedTopic, partitionCount, type TopicBase } from '../topic';

/** The packs that one source is filling, for any number of topics and partitions. */
export class Packs {
  private readonly open = new Map<PackedTopic<unknown>, (PackWriter<unknown> | undefined)[]>();

  constructor(
    private readonly writes: Writes,
    private readonly header: PackHeader,
  ) {}

  to<M>(topic: PackedTopic<M>, partition: number): PackWriter<M> {
    let packs = this.open.get(topic);
    if (!packs) {
      packs = [];
      this.open.set(topic, packs);
    }
    packs[partition] ??= new PackWriter(
      topic.codec,
      this.header,
      this.writes.to(topic.name, partition),
      topic.packBytes,
    );
    return packs[partition] as PackWriter<M>;
  }

  seal(): void {
    for (const packs of this.open.values()) for (const pack of packs) pack?.seal();
  }
}

/** The addressing that relays and processors share. */
export abstract class MessageSender {
  constructor(readonly partitions: number) {}

  abstract sendTo<M>(inbox: PackedTopic<M>, partition: number, message: M): void;

  send<M>(inbox: PackedTopic<M>, key: string, message: M): void {
    this.sendTo(inbox, this.partitionOf(inbox, key), message);
  }

  broadcast<M>(inbox: PackedTopic<M>, message: M): void {
    const count = partitionCount(inbox, this.partitions);
    for (let partition = 0; partition < count; partition++) this.sendTo(inbox, partition, message);
  }

  protected partitionOf(topic: TopicBase, key: string): number {
    return topic.partitions === 'one' ? 0 : partitionFor(key, this.partitions);
  }
}
