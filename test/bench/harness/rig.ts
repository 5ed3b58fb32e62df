import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type OpenConnection } from '../../../client/connect';
import { IDLE_AFTER_MS } from '../../../runtime/processor/partition';
import { IDLE_MS } from '../../../runtime/processor/session';
import { Deployment, type DeploymentOptions } from '../../support/deployment';
import { BASE_SETTINGS } from '../../support/scenario';
import { secondsOf } from './figures';
import { INPUT_TOPICS, Input, type Load } from './input';
import { FOR_RATES, PEER_HEAP_MB, type Peer, startPeer } from './peer';
import { Shelf } from './shelf';
import { type Options, scaled } from './suite';
import { untilQuiet } from './usage';

/** Stockline or the peer. */
export type Side = {
  variables: Record<string, string>;
  processes: { child: ChildProcess; stderr: string }[];
  close(): Promise<void>;
};

export type Shape = { skus: number; partitions?: number; channels?: number };

export const STOCK_SERVICES = ['snapshots', 'increments', 'skus', 'ledger'];
/** The services that do the peer's job. */
export const JOB_SERVICES = [...STOCK_SERVICES, 'orders'];

const PARTITIONS = 12;
const CHANNELS = 3;
const STALL_MS = 120_000;
const SETTLE_MS = 600_000;

const channelsOf = ({ channels = CHANNELS }: Shape) => Array.from({ length: channels }, (_, index) => `c${index}`);
const settingsOf = (shape: Shape) => ({ channels: Object.fromEntries(channelsOf(shape).map((name) => [name, {}])) });

/** One side under test, with its input and a watch on its output. */
export class Rig<S extends Side = Deployment> {
  static readonly open = new Set<Rig<Side>>();

  readonly shelf: Shelf;
  readonly input: Input;
  readonly partitions: number;
  /** The SKUs after the catalogue's, for the warm-up and for probes. */
  readonly spare: { first: number; count: number };
  private failure: Error | null = null;

  private constructor(
    readonly side: S,
    readonly connection: OpenConnection,
    readonly shape: Shape,
    options: Options,
  ) {
    this.partitions = shape.partitions ?? PARTITIONS;
    this.spare = { first: shape.skus, count: scaled(50_000, options, 10_000) };
    this.shelf = new Shelf(connection, shape.skus + this.spare.count);
    this.input = new Input(this.shelf, this.partitions, this.spare);
    this.shelf.watch(channelsOf(shape).at(-1), this.partitions).catch((error) => {
      this.failure = error;
    });
    Rig.open.add(this);
  }

  static async peer(options: Options, shape: Shape, heapMb = PEER_HEAP_MB): Promise<Rig<Peer>> {
    const peer = await startPeer(heapMb, shape.partitions ?? PARTITIONS, channelsOf(shape));
    const rig = new Rig(peer, await connect(peer.variables), shape, options);
    await Promise.all([rig.input.open(rig.connection.wire), peer.tune(FOR_RATES)]);
    return rig;
  }

  /** Starts a process for each list of services. Only the buffer, which the peer lacks, differs from the defaults. */
  static async stockline(options: Options, shape: Shape, layout: string[][], more?: Partial<DeploymentOptions>) {
    const partitions = shape.partitions ?? PARTITIONS;
    const deployment = await Deployment.create({ log: 'kafka', settings: settingsOf(shape), partitions, ...more });
    const rig = new Rig(deployment, await connect(deployment.variables), shape, options);
    await rig.input.open(rig.connection.wire);
    await rig.start(layout);
    return rig;
  }

  /** Stockline as it is compared with the peer, which keeps no standbys. */
  static forJob(options: Options, shape: Shape, layout = replicasOf(JOB_SERVICES, options)) {
    return Rig.stockline(options, shape, layout, { variables: { STOCKLINE_STANDBYS: '0' } });
  }

  /** With another build's command, which also makes the topics, and so sets the format level. */
  static async build(bin: string, options: Options, shape: Shape, layout: string[][], variables = {}) {
    const partitions = shape.partitions ?? PARTITIONS;
    const more = { ...variables, STOCKLINE_PARTITIONS: String(partitions) };
    const deployment = await Deployment.create({ log: 'kafka', settings: null, variables: more });
    deployment.file('stockline.yaml', JSON.stringify({ ...BASE_SETTINGS, ...settingsOf(shape) }));
    const { code, stderr } = await deployment.cli(['apply'], '', bin);
    if (code !== 0) throw new Error(stderr);
    const rig = new Rig(deployment, await connect(deployment.variables), shape, options);
    await rig.connection.wire.register(INPUT_TOPICS, { dryRun: false });
    await rig.input.open(rig.connection.wire);
    await Promise.all(layout.map((services) => deployment.spawn(services, {}, bin).ready(STALL_MS)));
    return rig;
  }

  get running(): S['processes'] {
    return this.side.processes.filter(({ child }) => !child.killed);
  }

  get pids(): number[] {
    return this.running.map(({ child }) => child.pid);
  }

  start(this: Rig, layout: string[][], variables = (_index: number) => ({})) {
    return Promise.all(layout.map((services, index) => this.side.spawn(services, variables(index)).ready(STALL_MS)));
  }

  /** Lets both runtimes compile their hot paths, and stocks the spare SKUs. */
  async warmUp({ orders = false } = {}): Promise<void> {
    const { first, count } = this.spare;
    await this.time(this.input.counts(count, () => 100, first));
    await this.time(this.input.increments(4 * count, (index) => first + (index % count)));
    if (!orders) return;
    await this.time(this.input.baskets(count, this.input.evenly(count, first)));
    await this.time(this.input.timedShipments());
  }

  /** Sends the loads interleaved, each in its own order. */
  async send(...loads: Load[]): Promise<void> {
    const placed = loads.flatMap(({ appends }) =>
      appends.map((writes, index) => ({ writes, at: index / appends.length })),
    );
    for (const { writes } of placed.sort((a, b) => a.at - b.at)) await this.connection.log.append(writes);
  }

  /** Seconds from the first input to the last committed output. */
  deliver(load: Load): Promise<number> {
    return secondsOf(() => Promise.all([this.send(load), this.until(() => this.shelf.isComplete)]));
  }

  /** The same, but it returns only once the side is quiet again and every SKU is at its expected figure. */
  async time(load: Load): Promise<number> {
    const seconds = await this.deliver(load);
    await untilQuiet(this.pids);
    this.shelf.check();
    return seconds;
  }

  async rate(load: Load): Promise<number> {
    return load.events / (await this.time(load));
  }

  /** Seconds until every service has finished with the loads, which need not all show in a channel's figures. */
  async settle(this: Rig, ...loads: Load[]): Promise<number> {
    const seconds = await secondsOf(async () => {
      await this.send(...loads);
      await this.side.settle(SETTLE_MS);
      await this.until(() => this.shelf.isComplete);
    });
    this.shelf.check();
    return seconds;
  }

  /** Waits out the trimming that a partition does once it has been idle for a while. */
  async rest(): Promise<void> {
    await sleep(IDLE_AFTER_MS + 2 * IDLE_MS);
    await untilQuiet(this.pids, SETTLE_MS);
  }

  /** Waits for output to make the condition true. Throws if a process dies or the output stops. */
  async until(condition: () => boolean): Promise<void> {
    let { gap } = this.shelf;
    for (let movedAt = performance.now(); !condition(); await this.shelf.changed.wait(1000)) {
      const dead = this.running.find(({ child }) => (child.exitCode ?? child.signalCode) !== null);
      if (dead) throw new Error(`a process has exited: ${dead.stderr}`);
      if (this.failure) throw this.failure;
      if (gap !== this.shelf.gap) [gap, movedAt] = [this.shelf.gap, performance.now()];
      if (performance.now() - movedAt > STALL_MS) throw new Error(`the output has stalled ${gap} units short`);
    }
  }

  async checkOtherChannels(): Promise<void> {
    for (const channel of channelsOf(this.shape).slice(0, -1)) await this.shelf.checkChannel(channel, this.partitions);
  }

  /** Closes the rig after the work, whatever happens. */
  async use<T>(work: (rig: this) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    if (!Rig.open.delete(this)) return;
    this.shelf.stop();
    await this.connection.close();
    await this.side.close();
  }
}

export function replicasOf(services: string[], { replicas }: Options): string[][] {
  return Array.from({ length: replicas }, () => services);
}
