import type { Write } from './log';
import { Records } from './records';

/** Gathers records for any number of partitions into one write for each. */
export class Writes {
  private readonly byTopic = new Map<string, Map<number, Records>>();

  to(topic: string, partition: number): Records {
    return this.byTopic.get(topic)?.get(partition) ?? this.open(topic, partition);
  }

  list(): Write[] {
    return [...this.byTopic].flatMap(([topic, partitions]) =>
      [...partitions].flatMap(([partition, records]) => (records.count > 0 ? [{ topic, partition, records }] : [])),
    );
  }

  private open(topic: string, partition: number): Records {
    const records = new Records();
    this.byTopic.set(topic, (this.byTopic.get(topic) ?? new Map<number, Records>()).set(partition, records));
    return records;
  }
}
