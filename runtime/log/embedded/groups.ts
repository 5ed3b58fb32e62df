import type { Statement } from 'better-sqlite3';
import { StocklineError } from '../../errors';
import type { Checkpoint, GroupSpec, Member, Membership, TopicPartition } from '../log';
import type { CommitQueue } from './commit-queue';
import type { Database } from './database';
import { Group } from './group';
import type { TopicStore } from './topic-store';

/** The groups of the process that runs the services, and what other processes can see of them. */
export class Groups {
  private readonly groups = new Map<string, Group>();
  private readonly memberships = new Set<Membership>();
  private readonly selectRoster: Statement<[string], string>;
  private readonly upsertRoster: Statement<[string, string]>;
  private readonly selectCheckpoint: Statement<[number, string], Checkpoint>;
  private readonly upsertCheckpoint: Statement<[number, string, number, string]>;

  constructor(
    private readonly database: Database,
    private readonly prefix: string,
    private readonly topics: TopicStore,
    private readonly queue: CommitQueue,
  ) {
    this.selectRoster = database.prepare<[string], string>('SELECT members FROM rosters WHERE reader = ?').pluck();
    this.upsertRoster = database.prepare('REPLACE INTO rosters VALUES (?, ?)');
    this.selectCheckpoint = database.prepare('SELECT offset, note FROM checkpoints WHERE partition = ? AND reader = ?');
    this.upsertCheckpoint = database.prepare('REPLACE INTO checkpoints VALUES (?, ?, ?, ?)');
  }

  join(spec: GroupSpec): Membership {
    const reader = this.prefix + spec.group;
    this.database.transaction(() => this.subscribe(reader, spec.topics)).immediate();
    const group = this.groups.get(reader) ?? this.found(reader);
    const seat = group.join(spec);
    let left: Promise<void> | undefined;
    const membership: Membership = {
      get joined(): boolean {
        return group.has(seat);
      },
      confirm: async () => group.has(seat),
      checkpoint: async (progress) => {
        if (!group.has(seat)) throw new StocklineError('unavailable', `this process is not a member of ${reader}`);
        const rows = progress.map((at) => [this.topics.idOf(at), reader, at.offset, at.note] as const);
        await this.queue.commit(() => rows.map((row) => this.upsertCheckpoint.run(...row)));
      },
      leave: () => (left ??= group.leave(seat).then(() => void this.memberships.delete(membership))),
    };
    this.memberships.add(membership);
    return membership;
  }

  members(group: string): Member[] {
    return JSON.parse(this.selectRoster.get(this.prefix + group) ?? '[]');
  }

  checkpoint(group: string, at: TopicPartition): Checkpoint | null {
    return this.selectCheckpoint.get(this.topics.idOf(at), this.prefix + group) ?? null;
  }

  async leaveAll(): Promise<void> {
    await Promise.all([...this.memberships].map((membership) => membership.leave()));
  }

  private subscribe(reader: string, topics: readonly string[]): void {
    // Any roster that is there before this process's first group was left by a process that was killed.
    if (this.groups.size === 0) this.database.exec('DELETE FROM rosters');
    const insert = this.database.prepare('INSERT OR IGNORE INTO subscriptions VALUES (?, ?)');
    for (const topic of topics) insert.run(this.prefix + topic, reader);
  }

  private found(reader: string): Group {
    const group = new Group((members) => {
      const roster = JSON.stringify(members);
      if (roster !== (this.selectRoster.get(reader) ?? '[]')) this.upsertRoster.run(reader, roster);
    });
    this.groups.set(reader, group);
    return group;
  }
}
