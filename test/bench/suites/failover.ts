import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf } from '../../../runtime/topic';
import { orderKey } from '../../../schemas/messages/orders';
import { orderQuery } from '../../../schemas/queries/orders';
import { eventually } from '../../support/eventually';
import { addClosedOrders, findModels } from '../harness/closed-orders';
import { amount, repeat, secondsOf, sum } from '../harness/figures';
import { probe } from '../harness/probe';
import { Rig, STOCK_SERVICES } from '../harness/rig';
import { note, type Suite, scaled } from '../harness/suite';
import { cpuSeconds, peakMb, untilQuiet } from '../harness/usage';

const SERVICES = ['ledger', 'orders'];
const EDGE = STOCK_SERVICES.filter((name) => name !== 'ledger');
const MARGIN_MS = 1000;
const PATIENCE_MS = 900_000;
const COUNTED_AT_ONCE = 1_000_000;
/** Enough orders, in all, that each cache is written out and each journal compacted on the way. */
const [LOADS, ORDERS_PER_LOAD] = [3, 150_000];

/** A process of the ledger and one of the orders service, which come and go together. */
class Replica {
  processes: Rig['running'] = [];

  constructor(
    private readonly rig: Rig,
    private readonly peaks: Record<string, number>,
  ) {}

  get pids(): number[] {
    return this.processes.map(({ child }) => child.pid);
  }

  /** On the disks that it had, if any. Returns the seconds until it is ready. */
  start(): Promise<number> {
    const disks = this.processes.map(({ dataDir }) => ({ STOCKLINE_DATA_DIR: dataDir }));
    this.processes = SERVICES.map((name, index) => this.rig.side.spawn([name], disks[index]));
    return secondsOf(() => Promise.all(this.processes.map((running) => running.ready(PATIENCE_MS))));
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    for (const [index, name] of SERVICES.entries()) {
      this.peaks[name] = Math.max(this.peaks[name] ?? 0, peakMb([this.pids[index]]));
    }
    await Promise.all(this.processes.map((running) => running.stop(signal)));
  }
}

/** The longest that an order waits for its outcome and its availability, until that many replicas share the partitions. */
async function longestWait(rig: Rig, replicas: number, change: () => Promise<unknown>): Promise<number> {
  const isShared = async (service: string) => {
    const members = await rig.connection.log.members(groupOf(service));
    return members.length === replicas && members.every(({ tasks }) => tasks.length === rig.partitions / replicas);
  };
  const work = async () => {
    await sleep(MARGIN_MS);
    await change();
    await eventually(async () => {
      for (const service of SERVICES) if (!(await isShared(service))) throw new Error(`${service} has not settled`);
    }, PATIENCE_MS);
    await sleep(MARGIN_MS);
  };
  const samples = await probe(rig, work, { kind: 'orders', perSecond: 200 });
  const seconds = samples.reduce((longest, { delayMs }) => Math.max(longest, delayMs), 0) / 1000;
  note('longest wait', { seconds });
  return seconds;
}

/** The CPU time of both services for an order that is placed and shipped, after a first load to compile their code. */
async function microsPerOrder(rig: Rig, replica: Replica, orders: number): Promise<number> {
  const { input, shape } = rig;
  const seconds = await repeat(1 + LOADS, async () => {
    const before = cpuSeconds(replica.pids);
    await rig.settle(input.orders(orders, input.evenly(shape.skus)));
    await rig.settle(input.shipments());
    await untilQuiet(replica.pids);
    return cpuSeconds(replica.pids) - before;
  });
  note('CPU seconds of each load', { ...seconds });
  return (sum(seconds.slice(1)) * 1e6) / (LOADS * orders);
}

export const failover: Suite = {
  name: 'failover',
  title: 'Failing over the ledger and the orders service, at 200 orders a second',
  async run(options) {
    const [skus, closed, orders] = [10_000_000, 20_000_000, ORDERS_PER_LOAD].map((size) =>
      scaled(size, options, 30_000),
    );
    const rig = await Rig.stockline(options, { skus }, [EDGE]);
    const { input, spare } = rig;
    const peaks: Record<string, number> = {};
    const [first, second] = [new Replica(rig, peaks), new Replica(rig, peaks)];
    await first.start();
    await rig.settle(input.counts(spare.count, () => 1000, spare.first));
    await rig.settle(input.orders(20 * rig.partitions ** 2, input.evenly(spare.count, spare.first)));
    await rig.settle(input.shipments());
    const models = await findModels(rig);
    for (let counted = 0; counted < skus; counted += COUNTED_AT_ONCE) {
      await rig.settle(input.counts(Math.min(COUNTED_AT_ONCE, skus - counted), () => 1000, counted));
    }
    note(`${amount(skus)} positions`);
    await rig.rest();
    const young = await microsPerOrder(rig, first, orders);

    await first.stop();
    const orderId = await addClosedOrders(rig, models, closed);
    note(`${amount(closed)} closed orders`);
    note('read', { seconds: await first.start() });
    await rig.rest();
    const name = { channel: models[0].channel, orderId };
    const found = await rig.connection.queries.ask(orderQuery, orderKey(name.channel, orderId), name);
    if (found?.orderId !== orderId) throw new Error('the closed orders have not been loaded');
    note('compacted');
    const old = await microsPerOrder(rig, first, orders);

    const seconds = { warmUp: 0, afterStop: 0, afterKill: 0 };
    const joining = (replica: Replica, timed: keyof typeof seconds) =>
      longestWait(rig, 2, async () => Object.assign(seconds, { [timed]: await replica.start() }));
    const added = await joining(second, 'warmUp');
    const stopped = await longestWait(rig, 1, () => first.stop());
    const back = await joining(first, 'afterStop');
    const killed = await longestWait(rig, 1, () => second.stop('SIGKILL'));
    const backAfterKill = await joining(second, 'afterKill');
    await Promise.all([first.stop(), second.stop()]);
    const alone = await first.start();
    await first.stop();

    return [
      { label: 'Positions', unit: '', value: skus },
      { label: 'Closed orders', unit: '', value: closed },
      { label: 'A replica is added: longest wait', unit: 's', value: Math.max(added, back, backAfterKill), atMost: 1 },
      { label: 'One of two stops cleanly: longest wait', unit: 's', value: stopped, atMost: 1 },
      { label: 'One of two gets `kill -9`: longest wait', unit: 's', value: killed, atMost: 7 },
      { label: 'Until a replica is ready: the only one, with its disk', unit: 's', value: alone, atMost: 5 },
      { label: 'A second, with its disk', unit: 's', value: seconds.afterStop, atMost: 5 },
      { label: 'A second, with its disk, after `kill -9`', unit: 's', value: seconds.afterKill, atMost: 5 },
      { label: 'A second, onto an empty disk', unit: 's', value: seconds.warmUp },
      { label: "An order's CPU time, with no history", unit: ' µs', value: young },
      { label: 'With the closed orders', unit: ' µs', value: old },
      { label: 'Their ratio', unit: '×', value: old / young, atMost: 1.25 },
      ...SERVICES.map((name) => ({ label: `Peak memory of ${name}`, unit: 'MB', value: peaks[name], atMost: 1000 })),
    ];
  },
};
