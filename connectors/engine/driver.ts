import type { Connection } from '../../runtime/service';
import { attachDriver, type Connector } from '../kit/connector';
import type { Driver, DriverSession } from '../kit/driver';
import { type Plan, planOf } from '../kit/options';
import type { ConnectorState } from '../kit/state';
import { type OpenAccount, openAccount, secretsOf } from '../marketplace/open-account';
import { followAddress } from './address-change';
import { LAST_ORDERS_BOOKED, lastOrdersLoops } from './last-orders';
import { ListingTable } from './listing-table';
import { Listings } from './listings';
import { loopsOf } from './loops';
import { Notes } from './notes';
import { OrderPuller } from './order-puller';
import { Pusher } from './pusher';
import { actOnRejection } from './rejections';
import type { Engine, Setup } from './setup';
import { NOTES_TABLE, STATUS_NOTE, statusIn } from './status';
import { tokenStore } from './token-store';

/** Runs a marketplace's connector on the kit. It throws at once if a secret is missing. */
export async function attachMarketplace(connection: Connection, setup: Setup): Promise<Connector> {
  secretsOf(setup.marketplace, setup.channel, setup.variables);
  return attachDriver(connection, setup.channel, (own, state) => new MarketplaceDriver(own, state, setup));
}

class MarketplaceDriver implements Driver {
  readonly plan: Plan;
  readonly tables: readonly [ListingTable, Notes, Notes];
  private readonly stopping = new AbortController();
  private readonly horizon: Listings['horizon'];
  private readonly opened: OpenAccount;
  /** The kit makes no call before `start`. */
  private running: Readonly<{ engine: Engine; listings: Listings; pusher: Pusher; puller: OrderPuller }> | null = null;

  constructor(
    private readonly connection: Connection,
    private readonly state: ConnectorState,
    private readonly setup: Setup,
  ) {
    const { clock } = connection;
    const { channel, acceptLostInput } = setup;
    const memory = new Notes(state.db, 'memory', clock);
    this.horizon = { bookedUpTo: -Infinity, sessionStart: clock.now() };
    this.tables = [new ListingTable(state.db, this.horizon), memory, new Notes(state.db, NOTES_TABLE, clock)];
    const surroundings = { clock, memory, tokenStore: tokenStore(connection, channel), signal: this.stopping.signal };
    this.opened = openAccount(setup.marketplace, { ...setup, ...surroundings });
    const { pushSize, pushesPerSecond, concurrency, dailyBudget } = this.opened.account.pace;
    const rethrow = (error: unknown): never => {
      throw this.opened.explain(error);
    };
    this.plan = {
      ...planOf({
        channel,
        acceptLostInput,
        batchSize: pushSize,
        requestsPerSecond: pushesPerSecond,
        concurrency,
        dailyBudget: dailyBudget?.pushes,
        timeZone: dailyBudget?.timeZone,
        onlyRejections: true,
        push: (batch) => this.parts.pusher.push(batch).catch(rethrow),
        onOutcome: (outcome, { decidedAt }) =>
          actOnRejection(this.parts.engine, this.parts.listings, state.standing, outcome, decidedAt).catch(rethrow),
      }),
      // Two lines of one order must not both cancel it.
      serialOutcomes: true,
      observe: (outcome) => this.parts.puller.observe(outcome),
      triage: ({ sku, available }) => {
        if (this.parts.listings.setAvailable(sku, available)) return 'push';
        return this.parts.engine.isLive ? 'taken' : 'ignored';
      },
    };
  }

  start(session: DriverSession): Promise<void>[] {
    const { setup, connection, state } = this;
    const [table, , notes] = this.tables;
    session.signal.addEventListener('abort', () => this.stopping.abort(new Error('the connector is stopping')));
    const { lastPushAt = null, lastPullAt = null } = statusIn(notes.get(STATUS_NOTE)) ?? {};
    const isLive = setup.settings.mode === 'live';
    const engine = { ...this.opened, setup, isLive, connection, session, notes, activity: { lastPushAt, lastPullAt } };
    followAddress(engine, table);
    const listings = new Listings(engine, table, this.horizon, (sku) => state.pushStates.get(sku)?.available ?? null);
    const puller = new OrderPuller(engine, listings);
    this.running = { engine, listings, puller, pusher: new Pusher(engine, listings) };
    if (setup.removed) return lastOrdersLoops(engine, listings, puller);
    notes.set(LAST_ORDERS_BOOKED, null);
    return loopsOf(engine, listings, puller);
  }

  private get parts(): NonNullable<MarketplaceDriver['running']> {
    if (!this.running) throw new Error('the driver has not been started');
    return this.running;
  }
}
