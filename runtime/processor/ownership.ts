import { checkFormat } from '../codec/pack';
import { StocklineError } from '../errors';
import type { TopicPartition, Writer } from '../log/log';
import { readAll } from '../log/read';
import { Records } from '../log/record-batch';
import type { StageEnvironment } from '../stages/stage';
import { JournalWriter } from '../store/journal-writer';
import { groupOf, journalTopic, ownersTopic } from '../topic';
import { OWNER_KEY, ownerTable, progressTable } from './bookkeeping';

const FORMAT = 1;

type Notice = Readonly<{ format: number; writer: string; claim: string; held: boolean }>;

/**
 * One transactional writer serves all of a process's partitions, so a commit costs the broker the same few requests
 * however many they are. Kafka fences by writer and not by partition, so each partition has a log of claims: a writer
 * appends its own, and fences every earlier claimant that has not let go, before it reads the journal or writes to it.
 * A writer's id is never used again, so a fenced process can come back only by claiming afresh.
 */
export class Ownership<S> {
  private readonly topic: string;
  private readonly claims = new Map<number, string>();
  /** The writers that each partition's log of claims named before ours. */
  private readonly claimants = new Map<number, Set<string>>();
  private readonly fenced = new Map<string, Promise<unknown>>();

  /** The journals that the next commit of signatures is for, while the one before it is under way. */
  private unsigned: Readonly<{ partitions: number[]; offsets: Promise<number[]> }> | null = null;
  private signing: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly env: StageEnvironment<S>,
    readonly id: string,
    readonly writer: Writer,
  ) {
    this.topic = ownersTopic(env.service, 'fixed').name;
  }

  static async open<S>(env: StageEnvironment<S>): Promise<Ownership<S>> {
    const id = `${groupOf(env.service)}-${env.uniqueId()}`;
    return new Ownership(env, id, await env.log.openWriter(id));
  }

  get claimed(): number[] {
    return [...this.claims.keys()];
  }

  /** Once this resolves, no earlier owner can commit to the partition, and its last transaction has ended. */
  async claim(partition: number): Promise<void> {
    const claim = this.env.uniqueId();
    this.claims.set(partition, claim);
    await this.announce(partition, claim, true);
    const { offset, holders } = await this.claimsBefore(partition, claim);
    await Promise.all(holders.filter((id) => id !== this.id).map((id) => this.fence(id)));
    await this.env.log.trim([{ topic: this.topic, partition, offset }]);
  }

  /**
   * Writes this writer's id to the journal, so that the next owner can fence it even if the claims are lost. Format level 1
   * has no table for that, and gets a record with no entries. Returns its offset, or throws if this writer is fenced.
   */
  async signJournal(partition: number): Promise<number> {
    if (!this.unsigned) {
      const partitions: number[] = [];
      const offsets = this.signing.then(() => this.sign(partitions));
      this.unsigned = { partitions, offsets };
      this.signing = offsets.catch(() => {});
    }
    const { partitions, offsets } = this.unsigned;
    const index = partitions.push(partition) - 1;
    return (await offsets)[index] ?? 0;
  }

  /** One commit serves all the partitions that are taken over together, so their number hardly adds to the wait. */
  private sign(partitions: readonly number[]): Promise<number[]> {
    this.unsigned = null;
    const { formatLevel } = this.env.settingsReader;
    const journal = new JournalWriter(formatLevel);
    if (formatLevel >= 2) journal.put(ownerTable, OWNER_KEY, this.id);
    const [{ table, value } = { table: progressTable.name, value: Buffer.of(formatLevel) }] = journal.finish();
    const topic = journalTopic(this.env.service, 'fixed').name;
    return this.writer.commit(
      partitions.map((partition) => ({ topic, partition, records: new Records().add(table, value) })),
    );
  }

  /** Finds a partition's true end, by writing a record that every reader passes over. */
  async findEnd(at: TopicPartition): Promise<number> {
    const [offset = 0] = await this.writer.commit([{ ...at, records: new Records().add(null, Buffer.alloc(0)) }]);
    return offset + 1;
  }

  /** For a writer that the journal names, whose claim may have been lost with its topic. Returns whether it was. */
  async fenceIfUnclaimed(partition: number, id: string): Promise<boolean> {
    if (id === this.id || this.claimants.get(partition)?.has(id)) return false;
    await this.fence(id);
    return true;
  }

  /** Spares this writer's other partitions from being fenced. No commit may be in flight or in doubt. */
  async release(partition: number): Promise<void> {
    const claim = this.claims.get(partition);
    this.claims.delete(partition);
    if (claim !== undefined) await this.announce(partition, claim, false);
  }

  private announce(partition: number, claim: string, held: boolean): Promise<void> {
    const notice: Notice = { format: FORMAT, writer: this.id, claim, held };
    const records = new Records().add(null, Buffer.from(JSON.stringify(notice)));
    return this.env.log.append([{ topic: this.topic, partition, records }]);
  }

  private async claimsBefore(partition: number, ours: string): Promise<{ offset: number; holders: string[] }> {
    const holders = new Map<string, string>();
    const claimants = new Set<string>();
    this.claimants.set(partition, claimants);
    for await (const { records } of readAll(this.env, this.topic, partition)) {
      for (const record of records) {
        const { format, writer, claim, held }: Notice = JSON.parse(String(record.value));
        checkFormat(record, format, FORMAT);
        if (claim === ours) return { offset: record.offset, holders: [...holders.values()] };
        claimants.add(writer);
        if (held) holders.set(claim, writer);
        else holders.delete(claim);
      }
    }
    throw new StocklineError('fenced', `a later owner has claimed ${this.env.service} partition ${partition}`);
  }

  private fence(id: string): Promise<unknown> {
    const done = this.fenced.get(id) ?? this.env.log.openWriter(id);
    this.fenced.set(id, done);
    return done;
  }
}
