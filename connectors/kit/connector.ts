import { messageOf, misconfigured } from '../../runtime/errors';
import type { Membership } from '../../runtime/log/log';
import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { groupOf } from '../../runtime/topic';
import { connectorState } from '../../schemas/topics/connector-state';
import { availability, orderOutcomes } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import type { OpenDriver } from './driver';
import { watched } from './metrics';
import { type ConnectorOptions, planOf } from './options';
import { retryDelayMs } from './retry';
import { Session } from './session';
import { ConnectorState, connectorName } from './state';

const RESTORING = 'restoring its state';

export interface Connector {
  /** True while it is pushing, or is standing by for another instance that is. */
  ready(): boolean;
  /** Null while it is ready. After a halt it gives the cause and the way out. */
  notReadyReason(): string | null;
  /** How many listings and order lines wait for the channel. Null while it stands by or catches up. */
  pending(): number | null;
  /** Lets the calls in flight end, saves, and hands over to a standby. */
  stop(): Promise<void>;
}

/** Runs a connector on a connection that the caller owns. */
export async function attachConnector(connection: Connection, options: ConnectorOptions): Promise<Connector> {
  const plan = planOf(options);
  return attachDriver(connection, plan.channel, () => ({ plan, tables: [], start: () => [] }));
}

export async function attachDriver(
  connection: Connection,
  channel: string,
  openDriver: OpenDriver,
): Promise<Connector> {
  const topics = [availability(channel).name, connectorState(channel).name, orderRejections.name];
  if (!/^[a-z0-9_-]+$/.test(channel) || (await connection.log.describe(topics)).size < topics.length) {
    const remedy = 'name it in the settings and run "stockline apply"';
    throw misconfigured(`the channel ${JSON.stringify(channel)} has no topics; ${remedy}`);
  }
  return new Instance(channel, openDriver, { ...connection, logger: connection.logger.child({ connector: channel }) });
}

/**
 * A channel's group has a single task, so one instance pushes and the rest stand by. A marketplace's limits are for the
 * whole account, and only one queue can honour them and put every zero first.
 */
class Instance implements Connector {
  private readonly membership: Membership;
  private leadership: Readonly<{ controller: AbortController; done: Promise<void> }> | null = null;
  private session: Session | null = null;
  /** Why the leader has no session. */
  private interruption = RESTORING;
  private stopping: Promise<void> | null = null;

  constructor(
    readonly channel: string,
    private readonly openDriver: OpenDriver,
    private readonly connection: Connection,
  ) {
    this.membership = connection.log.join({
      group: groupOf(connectorName(channel)),
      topics: [availability(channel).name, orderOutcomes.name],
      tasks: 1,
      address: '',
      preferred: [],
      onTasks: async (tasks) => (tasks.length > 0 && !this.stopping ? this.takeOver() : this.standDown()),
    });
    watched.add(this);
  }

  ready(): boolean {
    return this.notReadyReason() === null;
  }

  notReadyReason(): string | null {
    if (this.stopping) return 'stopping';
    if (!this.membership.joined) return 'joining its group';
    if (!this.leadership) return null;
    return this.session ? this.session.notReadyReason : this.interruption;
  }

  pending(): number | null {
    return this.session?.caughtUp ? this.session.pending() : null;
  }

  stop(): Promise<void> {
    watched.delete(this);
    this.stopping ??= this.standDown().then(() => this.membership.leave());
    return this.stopping;
  }

  private takeOver(): void {
    if (this.leadership) return;
    const controller = new AbortController();
    this.leadership = { controller, done: this.serve(controller.signal) };
  }

  private async standDown(): Promise<void> {
    this.leadership?.controller.abort();
    await this.leadership?.done;
    this.leadership = null;
  }

  private async serve(signal: AbortSignal): Promise<void> {
    const { clock, logger } = this.connection;
    await sleep(clock, 0, signal);
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        // Restoring fences whoever else is writing, so a stalled instance must first learn that it is still the one.
        if (await this.membership.confirm()) await this.runSession(signal);
      } catch (error) {
        if (this.session?.caughtUp) failures = 1;
        this.interruption = messageOf(error);
        if (error !== signal.reason)
          logger.error({ cause: this.interruption }, 'interrupted; resuming from saved state');
      }
      this.session = null;
      await sleep(clock, retryDelayMs(failures, clock.elapsed()), signal, 'poll');
    }
  }

  private async runSession(signal: AbortSignal): Promise<void> {
    this.interruption = RESTORING;
    const state = await ConnectorState.open(this.connection, this.channel);
    try {
      const driver = this.openDriver(this.connection, state);
      await state.restore(this.connection, driver.tables, signal);
      this.session = new Session(driver, this.connection, this.membership, state);
      await this.session.run(signal);
    } finally {
      state.close();
    }
  }
}
