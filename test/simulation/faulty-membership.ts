import { StocklineError } from '../../runtime/errors';
import type { GroupSpec, Log, Membership } from '../../runtime/log/log';
import { sleep } from '../../runtime/time/clock';
import type { Network } from './network';

/** A member that the group can give up on without telling it, which is what makes a zombie. */
export class FaultyMembership implements Membership {
  /** What it believes that it holds. */
  tasks: readonly number[] = [];
  standbys: readonly number[] = [];
  private caughtUp: readonly number[] = [];
  private seat: { membership: Membership; vacate(): void } | null = null;
  private told: Promise<void> = Promise.resolve();
  private leaving = false;

  constructor(
    private readonly log: Log,
    private readonly spec: GroupSpec,
    private readonly network: Network,
    private readonly onTakeover: () => void,
  ) {
    this.enter();
  }

  get joined(): boolean {
    return this.seat?.membership.joined ?? false;
  }

  confirm(): Promise<boolean> {
    return this.network.call('read', async () => this.joined);
  }

  commitOffsets(progress: Parameters<Membership['commitOffsets']>[0]): Promise<void> {
    const { seat } = this;
    const store = async () => {
      if (!seat || seat !== this.seat) throw new StocklineError('unavailable', 'the session has lapsed');
      await seat.membership.commitOffsets(progress);
    };
    // One connection carries these in order, so an old one cannot overtake a new one.
    return this.network.call('commitOffsets', store, async () => {});
  }

  /** The standbys that have yet to catch up. */
  get behind(): number[] {
    return this.standbys.filter((task) => !this.caughtUp.includes(task));
  }

  reportCaughtUp(standbys: readonly number[]): void {
    this.caughtUp = standbys;
    this.seat?.membership.reportCaughtUp(standbys);
  }

  async leave(): Promise<void> {
    this.leaving = true;
    await this.seat?.membership.leave();
  }

  /** Its tasks go to others at once. It finds out after `unawareMs`, if it is running then, and joins again. */
  expire(unawareMs: number): void {
    const { seat } = this;
    this.leaving ||= unawareMs === Infinity;
    if (!seat) return;
    this.seat = null;
    seat.vacate();
    void seat.membership.leave();
    const rejoin = () =>
      this.tell([], [...new Set([...this.tasks, ...this.standbys])]).then(() => this.leaving || this.enter());
    if (unawareMs < Infinity) this.network.clock.schedule(rejoin, unawareMs, 'work');
  }

  private enter(): void {
    let vacate: () => void;
    const vacated = new Promise<void>((resolve) => {
      vacate = resolve;
    });
    const onTasks = async (tasks: readonly number[], standbys: readonly number[]) => {
      if (this.seat === seat) await Promise.race([vacated, this.tell(tasks, standbys)]);
    };
    const seat = { vacate, membership: this.log.join({ ...this.spec, onTasks }) };
    this.seat = seat;
    seat.membership.reportCaughtUp(this.caughtUp);
  }

  private tell(tasks: readonly number[], standbys: readonly number[]): Promise<void> {
    this.told = this.told.then(async () => {
      await sleep(this.network.clock, this.network.delayMs());
      if (tasks.some((task) => this.caughtUp.includes(task) && !this.tasks.includes(task))) this.onTakeover();
      this.tasks = tasks;
      this.standbys = standbys;
      await this.spec.onTasks(tasks, standbys);
    });
    return this.told;
  }
}
