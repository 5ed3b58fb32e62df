import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { attachDriver, type Connector } from '../kit/connector';
import type { Driver, DriverSession } from '../kit/driver';
import { type Plan, planOf } from '../kit/options';
import type { ConnectorState } from '../kit/state';
import { type OpenAccount, openAccount, secretsOf } from '../marketplace/open-account';
import { BeliefTable, STANDINGS } from './belief-table';
import { Chores } from './chores';
import { Listings } from './listings';
import { Notes } from './notes';
import { OrderPuller } from './order-puller';
import { Pusher } from './pusher';
import { actOnRejection } from './rejections';
import { lastScanOf, scan } from './scanner';
import type { Engine, Setup } from './setup';
import { type ConnectorStatus, NOTES_TABLE, STATUS_NOTE, statusIn } from './status';
import { tokenStore } from './token-store';
import { tendUploads } from './uploader';

const STATUS_INTERVAL_MS = 2000;
const LONGEST_REST_MS = 10_000;
const DIFFERENCES_TO_SHOW = 20;

/** Runs a marketplace's connector on the kit. It throws at once if a secret is missing. */
export async function attachMarketplace(connection: Connection, setup: Setup): Promise<Connector> {
  secretsOf(setup.marketplace, setup.channel, setup.variables);
  return attachDriver(connection, setup.channel, (own, state) => new MarketplaceDriver(own, state, setup));
}

class MarketplaceDriver implements Driver {
  readonly plan: Plan;
  readonly tables: readonly [BeliefTable, Notes, Notes];
  private readonly stopping = new AbortController();
  private readonly horizon: Listings['horizon'];
  private readonly opened: OpenAccount;
  /** The kit makes no call before `start`. */
  private running: Readonly<{ engine: Engine; listings: Listings; pusher: Pusher }> | null = null;

  constructor(
    private readonly connection: Connection,
    private readonly state: ConnectorState,
    private readonly setup: Setup,
  ) {
    const { clock } = connection;
    const { channel, acceptLostInput } = setup;
    const memory = new Notes(state.db, 'memory', clock);
    this.horizon = { bookedUpTo: -Infinity, sessionStart: clock.now() };
    this.tables = [new BeliefTable(state.db, this.horizon), memory, new Notes(state.db, NOTES_TABLE, clock)];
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
    const listings = new Listings(engine, table, this.horizon, (sku) => state.listings.get(sku)?.available ?? null);
    this.running = { engine, listings, pusher: new Pusher(engine, listings) };
    return setup.removed ? [] : loopsOf(engine, listings);
  }

  private get parts(): NonNullable<MarketplaceDriver['running']> {
    if (!this.running) throw new Error('the driver has not been started');
    return this.running;
  }
}

function loopsOf(engine: Engine, listings: Listings): Promise<void>[] {
  const { account, connection, session, setup, notes } = engine;
  const { clock } = connection;
  const { bulkUpload } = account;
  const { pullSeconds } = setup.settings;
  const chores = new Chores(engine);
  const puller = new OrderPuller(engine, listings);

  async function resume(): Promise<void> {
    await session.catchUp();
    while (listings.reviewWaiting() && !session.signal.aborted) await sleep(clock, 0);
  }
  async function pull(): Promise<number> {
    await puller.pull();
    return pullSeconds ? pullSeconds * 1000 : account.pace.pullIntervalMs;
  }
  async function readBack(): Promise<number> {
    if (await listings.readBack()) return 0;
    // A listing that is due and was not read is in a push, whose end triggers the wakeup.
    const restMs = listings.table.nextReadAt() - clock.now();
    return restMs > 0 ? Math.min(restMs, LONGEST_REST_MS) : LONGEST_REST_MS;
  }
  async function report(): Promise<number> {
    notes.set(STATUS_NOTE, JSON.stringify(statusOf(engine, listings, chores)));
    session.wake();
    return STATUS_INTERVAL_MS;
  }

  return [
    resume(),
    chores.repeat('pull orders', pull),
    chores.repeat('wait for orders to be booked', () => puller.confirm().then(() => LONGEST_REST_MS), puller.pulled),
    chores.repeat('find listings', () => scan(engine, listings)),
    chores.repeat('read listings back', readBack, listings.readDue),
    chores.repeat('report its status', report),
    ...(bulkUpload && engine.isLive ? [chores.repeat('upload', () => tendUploads(engine, listings, bulkUpload))] : []),
  ];
}

function statusOf(engine: Engine, { table }: Listings, { problems }: Chores): ConnectorStatus {
  const different = table.find('withStanding', STANDINGS.indexOf('different'), DIFFERENCES_TO_SHOW);
  return {
    mode: engine.setup.settings.mode,
    ...engine.activity,
    lastScanAt: lastScanOf(engine)?.endedAt ?? null,
    listings: table.counts,
    differences: different.map(([id, row]) => ({
      id,
      sku: row.sku ?? '',
      shows: row.quantity,
      available: row.available ?? 0,
    })),
    problems: [...problems.values()],
  };
}
