import type { Logger } from 'pino';
import { messageOf } from '../errors';
import type { CommittedOffset, TopicPartition } from '../log/log';
import type { Clock } from '../time/clock';

const GAP_MS = 100;
/** A former owner's late report may overwrite ours, and `catchUp` would then wait on an idle partition for ever. */
const REPEAT_MS = 10_000;

type Progress = TopicPartition & CommittedOffset;

/** Tells the group how far a service has got, in the background and at a bounded rate. `catchUp` waits on this. */
export class OffsetCommitter {
  private readonly latest = new Map<string, Progress>();
  private readonly unsent = new Map<string, Progress>();
  private sendPlanned = false;
  private cancelRepeat: (() => void) | null = null;
  private sending: Promise<void> = Promise.resolve();
  private sentAt = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly send: (progress: readonly Progress[]) => Promise<void>,
  ) {}

  /** Stores it soon, and again now and then until a later report replaces it or it is forgotten. */
  report(progress: Progress): void {
    const key = `${progress.topic}/${progress.partition}`;
    this.latest.set(key, progress);
    this.unsent.set(key, progress);
    this.cancelRepeat ??= this.clock.schedule(() => this.repeat(), REPEAT_MS, 'poll');
    this.planSend();
  }

  /** For partitions that are no longer read here, whose next reader's progress must not be overwritten. */
  forget(unwanted: (at: TopicPartition) => boolean): void {
    for (const [key, progress] of this.latest) {
      if (!unwanted(progress)) continue;
      this.latest.delete(key);
      this.unsent.delete(key);
    }
    if (this.latest.size > 0) return;
    this.cancelRepeat?.();
    this.cancelRepeat = null;
  }

  flush(): Promise<void> {
    this.sending = this.sending.then(() => this.sendUnsent());
    return this.sending;
  }

  private repeat(): void {
    this.cancelRepeat = null;
    for (const progress of this.latest.values()) this.report(progress);
  }

  private planSend(): void {
    if (this.sendPlanned || this.unsent.size === 0) return;
    const fire = async (): Promise<void> => {
      await this.flush();
      this.sendPlanned = false;
      this.planSend();
    };
    this.sendPlanned = true;
    this.clock.schedule(fire, this.sentAt + GAP_MS - this.clock.elapsed(), 'work');
  }

  private async sendUnsent(): Promise<void> {
    const batch = [...this.unsent];
    if (batch.length === 0) return;
    this.sentAt = this.clock.elapsed();
    try {
      await this.send(batch.map(([, progress]) => progress));
      for (const [key, progress] of batch) if (this.unsent.get(key) === progress) this.unsent.delete(key);
    } catch (error) {
      this.logger.debug({ reason: messageOf(error) }, 'the group did not take our offsets; trying again');
    }
  }
}
