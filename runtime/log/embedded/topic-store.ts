import type { Statement } from 'better-sqlite3';
import { StocklineError } from '../../errors';
import { missingTopic } from '../../topic';
import type { TopicInfo, TopicPartition, TopicSpec } from '../log';
import { creationSentence, settingSentence, wrongSettings } from '../topic-changes';
import type { Database } from './database';

export type StoredTopic = TopicInfo & Pick<TopicSpec, 'name' | 'config'>;
type TopicRow = TopicInfo & Readonly<{ config: string }>;

/** The topics of one prefix, and the numbers by which the other tables know their partitions. */
export class TopicStore {
  /** A topic is never deleted or grown, so what is found here stays true. */
  private readonly partitionIds = new Map<string, number[]>();
  private readonly selectTopic: Statement<[string], TopicRow>;

  constructor(
    private readonly database: Database,
    private readonly prefix: string,
    private readonly newId: (name: string) => string,
  ) {
    this.selectTopic = database.prepare('SELECT id, partitions, config FROM topics WHERE name = ?');
  }

  find(name: string): StoredTopic | null {
    const row = this.selectTopic.get(this.prefix + name);
    return row ? { ...row, name, config: JSON.parse(row.config) } : null;
  }

  all(): StoredTopic[] {
    const names = this.database.prepare<[], string>('SELECT name FROM topics').pluck().all();
    return names.flatMap((name) => (name.startsWith(this.prefix) && this.find(name.slice(this.prefix.length))) || []);
  }

  idOf({ topic, partition }: TopicPartition): number {
    let ids = this.partitionIds.get(topic);
    if (!ids) {
      const select = this.database.prepare<[string], number>(
        'SELECT id FROM partitions WHERE topic = ? ORDER BY number',
      );
      ids = select.pluck().all(this.prefix + topic);
      if (ids.length === 0) throw missingTopic(this.prefix + topic);
      this.partitionIds.set(topic, ids);
    }
    const id = ids[partition];
    if (id === undefined) {
      throw new StocklineError('misconfigured', `the topic ${this.prefix}${topic} has no partition ${partition}`);
    }
    return id;
  }

  /** Returns a sentence for each change. */
  ensure(spec: TopicSpec, dryRun: boolean): string[] {
    const name = this.prefix + spec.name;
    const stored = this.find(spec.name);
    if (!stored) {
      if (!dryRun) this.create(name, spec);
      return [creationSentence(name, spec.partitions)];
    }
    const changed = wrongSettings(spec, stored.config);
    if (changed.length > 0 && !dryRun) {
      const config = JSON.stringify({ ...stored.config, ...spec.config });
      this.database.prepare('UPDATE topics SET config = ? WHERE name = ?').run(config, name);
    }
    return changed.map((setting) => settingSentence(name, setting));
  }

  private create(name: string, { partitions, config }: TopicSpec): void {
    const insertTopic = this.database.prepare('INSERT INTO topics VALUES (?, ?, ?, ?)');
    insertTopic.run(name, this.newId(name), partitions, JSON.stringify(config));
    const insertPartition = this.database.prepare('INSERT INTO partitions (topic, number) VALUES (?, ?)');
    for (let number = 0; number < partitions; number++) insertPartition.run(name, number);
  }
}
