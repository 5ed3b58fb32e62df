import type { Statement } from 'better-sqlite3';
import { StocklineError } from '../../errors';
import type { CommittedOffset, GroupSpec, Member, Membership, TopicPartition } from '../log';
import type { CommitQueue } from './commit-queue';
import type { Database } from './database';
import { Group } from './group';
import type { GroupLocks } from './group-locks';
import type { TopicStore } from './topic-store';

type StoredMember = Readonly<{ address: string; slots: readonly number[]; formatLevel?: number }>;

/** The groups that this process has joined, and what it can see of those in other processes. */
export class Groups {
  private readonly groups = new Map<string, Group>();
  private readonly memberships = new Set<Membership>();
  private readonly selectRoster: Statement<[string], string>;
  private readonly upsertRoster: Statement<[string, string]>;
  private readonly selectOffset: Statement<[number, string], CommittedOffset>;
  private readonly upsertOffset: Statement<[number, string, number, string]>;

  constructor(
    private readonly database: Database,
    private readonly prefix: string,
    private readonly topics: TopicStore,
    private readonly queue: CommitQueue,
    private readonly locks: GroupLocks | null,
  ) {
    this.selectRoster = database.prepare<[string], string>('SELECT members FROM rosters WHERE reader = ?').pluck();
    this.upsertRoster = database.prepare('REPLACE INTO rosters VALUES (?, ?)');
    this.selectOffset = database.prepare(
      'SELECT offset, note AS metadata FROM checkpoints WHERE partition = ? AND reader = ?',
    );
    this.upsertOffset = database.prepare('REPLACE INTO checkpoints VALUES (?, ?, ?, ?)');
  }

  join(spec: GroupSpec): Membership {
    const reader = this.prefix + spec.group;
    const group = this.groups.get(reader) ?? this.create(reader);
    const subscribe = this.database.prepare('INSERT OR IGNORE INTO subscriptions VALUES (?, ?)');
    for (const topic of spec.topics) subscribe.run(this.prefix + topic, reader);
    const member = group.join(spec);
    let left: Promise<void> | undefined;
    const membership: Membership = {
      get joined(): boolean {
        return group.has(member);
      },
      confirm: async () => group.has(member),
      commitOffsets: async (progress) => {
        if (!group.has(member)) throw new StocklineError('unavailable', `this process is not a member of ${reader}`);
        const rows = progress.map((at) => [this.topics.idOf(at), reader, at.offset, at.metadata] as const);
        await this.queue.commit(() => rows.map((row) => this.upsertOffset.run(...row)));
      },
      reportCaughtUp: (standbys) => group.reportCaughtUp(member, standbys),
      leave: () => (left ??= group.leave(member).then(() => void this.memberships.delete(membership))),
    };
    this.memberships.add(membership);
    return membership;
  }

  members(group: string): Member[] {
    const reader = this.prefix + group;
    // A process that was killed leaves its roster behind, but not its lock.
    if (this.locks?.isHeld(reader) === false) return [];
    const roster: StoredMember[] = JSON.parse(this.selectRoster.get(reader) ?? '[]');
    return roster.map(({ address, slots, formatLevel = 1 }) => ({ address, tasks: slots, formatLevel }));
  }

  committedOffset(group: string, at: TopicPartition): CommittedOffset | null {
    return this.selectOffset.get(this.topics.idOf(at), this.prefix + group) ?? null;
  }

  async leaveAll(): Promise<void> {
    await Promise.all([...this.memberships].map((membership) => membership.leave()));
  }

  private create(reader: string): Group {
    this.locks?.acquire(reader);
    const publish = (members: Member[]): void => {
      const roster = JSON.stringify(members.map(({ tasks, ...member }): StoredMember => ({ ...member, slots: tasks })));
      if (roster !== (this.selectRoster.get(reader) ?? '[]')) this.upsertRoster.run(reader, roster);
    };
    publish([]);
    const group = new Group(publish);
    this.groups.set(reader, group);
    return group;
  }
}
