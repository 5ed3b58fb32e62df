import type { Logger } from 'pino';
import type { Clock } from './clock';
import { messageOf } from './errors';
import type { Checkpoint, TopicPartition } from './log/log';

const GAP_MS = 100;

type Progress = TopicPartition & Checkpoint;

/** Tells the group how far a service has got, in the background and at a bounded rate. Settling waits on this. */
export class Checkpoints {
  private readonly unsent = new Map<string, Progress>();
  private cancel: (() => void) | null = null;
  private sending: Promise<void> = Promise.resolve();
  private sentAt = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly send: (progress: readonly Progress[]) => Promise<void>,
  ) {}

  report(progress: Progress): void {
    this.unsent.set(`${progress.topic}/${progress.partition}`, progress);
    this.plan();
  }

  /** For a partition that has moved, whose new owner's progress must not be overwritten. */
  forget(keep: (partition: number) => boolean): void {
    for (const [key, { partition }] of this.unsent) if (!keep(partition)) this.unsent.delete(key);
  }

  flush(): Promise<void> {
    this.sending = this.sending.then(() => this.sendUnsent());
    return this.sending;
  }

  private plan(): void {
    if (this.cancel || this.unsent.size === 0) return;
    const fire = async (): Promise<void> => {
      await this.flush();
      this.cancel = null;
      this.plan();
    };
    this.cancel = this.clock.schedule(fire, this.sentAt + GAP_MS - this.clock.elapsed(), 'work');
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
