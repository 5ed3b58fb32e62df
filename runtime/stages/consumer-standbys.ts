import type { ConsumerEnvironment, StandbyStatus } from './stage';
import { StandbyLag } from './standby-lag';

type Followed = { readonly lag: StandbyLag; next: number };

/** How far a consumer has got in the partitions that it reads only to keep its own files up to date. */
export class ConsumerStandbys {
  tasks: readonly number[] = [];
  private readonly followed = new Map<number, Followed>();
  private readonly problems = new Map<number, string>();

  constructor(
    private readonly env: ConsumerEnvironment,
    private readonly topic: string,
  ) {}

  statusOf(partition: number): StandbyStatus {
    return {
      caughtUp: this.followed.get(partition)?.lag.caughtUp ?? false,
      problem: this.problems.get(partition) ?? null,
    };
  }

  /** Call for owned partitions too, which may become standbys. */
  reached(partition: number, next: number): void {
    const lag = this.followed.get(partition)?.lag ?? new StandbyLag(this.env, { topic: this.topic, partition }, false);
    this.followed.set(partition, { lag, next });
    this.problems.delete(partition);
  }

  closed(partition: number): void {
    if (this.followed.delete(partition)) this.env.onStandbyChange?.();
  }

  failed(partition: number, problem: string): void {
    this.problems.set(partition, problem);
    this.env.logger.warn({ topic: this.topic, partition, reason: problem }, 'a standby is trying again');
  }

  async review(): Promise<void> {
    const standbys = this.tasks.flatMap((partition) => this.followed.get(partition) ?? []);
    await Promise.all(
      standbys.map(async ({ lag, next }) => {
        const before = lag.caughtUp;
        await lag.reached(next);
        if (lag.caughtUp !== before) this.env.onStandbyChange?.();
      }),
    );
  }
}
