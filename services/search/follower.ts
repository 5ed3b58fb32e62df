import type { IndexedJournal } from '../../domain/indexed';
import type { Environment } from '../../domain/service';
import { hasCode, messageOf, StocklineError } from '../../runtime/errors';
import type { Bounds } from '../../runtime/log/log';
import { Truncation } from '../../runtime/log/truncation';
import { damage, isDamage } from '../../runtime/store/cache-file';
import { backoffMs } from '../../runtime/time/backoff';
import { expiryTime, sleep, Wakeup } from '../../runtime/time/clock';
import { journalTopic, missingTopic } from '../../runtime/topic';
import { closesRows, withClosed } from './closed-rows';
import type { IndexFile, Progress } from './index-file';
import { JournalIndexer, type Unread } from './journal-indexer';
import { Pace } from './pace';

/** How often the journals are looked at, besides at each question. */
const LOOK_EVERY_MS = { wanted: 1000, unwanted: 30_000 };
/** An answer says that it is behind if it may lack changes from longer ago than this. */
const BEHIND_AFTER_MS = 5000;

type Waiter = Readonly<{ pass: number; resolve(): void }>;
type Opened = Readonly<{ file: IndexFile; indexers: readonly JournalIndexer[] }>;

/** Keeps the index up with the journals, a pass at a time. A pass reads all that they held when it began. */
export class Follower {
  private opened: Opened | null = null;
  /** Found by a question, and dealt with by the next pass. */
  private damaged: unknown = null;
  private readonly stopping = new AbortController();
  private readonly pace: Pace;
  private readonly wakeup: Wakeup;
  private readonly waiters = new Set<Waiter>();
  private passes = 0;
  /** When the last pass that has ended began. */
  private currentAt = -Infinity;

  constructor(
    private readonly env: Environment,
    private readonly journals: readonly IndexedJournal[],
    private readonly openFile: () => IndexFile,
  ) {
    this.pace = new Pace(env, this.stopping.signal);
    this.wakeup = new Wakeup(env.clock);
    void this.run();
  }

  /** Waits up to `waitMs` for a pass that begins after now, and then asks the index as it is. */
  async ask<R>(waitMs: number, question: (file: IndexFile) => R): Promise<R & { behind: boolean }> {
    const { clock } = this.env;
    const askedAt = clock.elapsed();
    const ended = new AbortController();
    const waiter = { pass: this.passes + 1, resolve: () => ended.abort() };
    this.waiters.add(waiter);
    this.pace.asked();
    this.wakeup.trigger();
    await sleep(clock, waitMs, ended.signal);
    this.waiters.delete(waiter);
    try {
      if (!this.opened) throw new StocklineError('unavailable', 'the search index is being opened; try again shortly');
      return { ...question(this.opened.file), behind: askedAt - this.currentAt > BEHIND_AFTER_MS };
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.damaged = error;
      this.wakeup.trigger();
      throw new StocklineError('unavailable', 'the search index is damaged, and is being built again');
    }
  }

  stop(): void {
    this.stopping.abort();
    this.wakeup.trigger();
    this.close(false);
    for (const waiter of this.waiters) waiter.resolve();
  }

  private async run(): Promise<void> {
    const { clock, logger } = this.env;
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted; ) {
      try {
        if (this.damaged) throw this.damaged;
        const [pass, startedAt] = [++this.passes, clock.elapsed()];
        await this.pass(this.opened ?? this.open());
        this.currentAt = startedAt;
        for (const waiter of this.waiters) if (waiter.pass <= pass) waiter.resolve();
        failures = 0;
        await this.wakeup.wait(LOOK_EVERY_MS[this.pace.wanted ? 'wanted' : 'unwanted']);
      } catch (error) {
        if (signal.aborted) return;
        const discard = isDamage(error) || error instanceof Truncation;
        // A journal that is trimmed while it is being read is no fault.
        if (discard || !hasCode(error, 'out_of_range'))
          logger.warn({ reason: messageOf(error) }, discard ? 'building the index again' : 'paused; trying again');
        this.recover(discard);
        await sleep(clock, backoffMs(++failures), signal, 'poll');
      }
    }
  }

  private async pass({ file, indexers }: Opened): Promise<void> {
    const { env, pace } = this;
    pace.begin();
    const topics = this.journals.map(({ service }) => journalTopic(service, 'fixed').name);
    const infos = await pace.wait(env.log.describe(topics));
    const partitions = topics.flatMap((topic) => {
      const info = infos.get(topic);
      if (!info) throw missingTopic(topic);
      return Array.from({ length: info.partitions }, (_, partition) => ({ topic, partition, topicId: info.id }));
    });
    const bounds = await pace.wait(env.log.bounds(partitions));
    for (const [index, indexer] of indexers.entries()) {
      const settings = JSON.stringify(indexer.journal.dependsOn?.(env.settings()) ?? null);
      const unread = partitions.flatMap((at, number) => {
        const held = bounds[number];
        if (at.topic !== topics[index] || !held) return [];
        return unreadOf({ ...at, settings }, file.progressOf(at.topic, at.partition), held) ?? [];
      });
      const { service, rows } = indexer.journal;
      const whole = unread.map(async ({ from, end }) => {
        const known = file.progressOf(from.topic, from.partition);
        return { from: rows.some(closesRows) ? await withClosed(env, service, from, known) : from, end };
      });
      if (unread.length > 0) await indexer.index(await pace.wait(Promise.all(whole)), this.stopping.signal);
    }
    await pace.run(file.delete(['order'], (index) => index.expired(expiryTime(env.clock))));
    await pace.run(file.commit([]));
  }

  private open(): Opened {
    const file = this.openFile();
    const indexers = this.journals.map((journal) => new JournalIndexer(this.env, journal, file, this.pace));
    this.opened = { file, indexers };
    return this.opened;
  }

  /** Goes back to the last commit, or to nothing. Questions are answered meanwhile. */
  private recover(discard: boolean): void {
    this.damaged = null;
    if (discard) this.currentAt = -Infinity;
    try {
      this.close(discard);
      this.open();
    } catch {
      // The next pass opens it, and reports why it cannot.
    }
  }

  private close(discard: boolean): void {
    const { opened } = this;
    this.opened = null;
    opened?.file.close({ discard });
  }
}

/** A journal is whole from its start, but for its closed rows. So where it has been trimmed past the index, it is read from there again. */
function unreadOf(
  now: Pick<Progress, 'topic' | 'partition' | 'topicId' | 'settings'>,
  known: Progress | undefined,
  { start, end }: Bounds,
): Unread | null {
  if (!known) return end > start ? { from: { ...now, offset: start, generation: 0, wholeAt: null }, end } : null;
  if (known.topicId !== now.topicId || known.offset > end) throw damage(`${now.topic} is not the one that was indexed`);
  if (known.offset >= start && known.settings === now.settings) return known.offset < end ? { from: known, end } : null;
  return end > start ? { from: { ...now, offset: start, generation: known.generation + 1, wholeAt: end }, end } : null;
}
