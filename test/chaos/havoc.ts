import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from '../audit/findings';
import type { Random } from '../audit/random';
import type { Cluster } from '../support/brokers';
import type { Deployment, RunningProcess } from '../support/deployment';
import { eventually } from '../support/eventually';
import type { CuttingProxy } from './cutting-proxy';
import { checkInSync } from './kcat';

const LEDGER = ['ledger'];
const THE_REST = ['snapshots', 'increments', 'skus', 'orders', 'auctions', 'changelog', 'channels', 'connector'];
/** Long enough for a group's session to end, and for another replica to take over. */
const PAUSE_MS = 13_000;
const POLL_MS = 500;

/** `busy` is set while a fault has it. */
type Seat = { process: RunningProcess; busy: boolean };

/** Runs three replicas of the ledger and two of the rest, and breaks them and their brokers. */
export class Havoc {
  readonly tally: Record<string, number> = {};
  readonly findings: Finding[] = [];
  private readonly seats: Seat[];
  private readonly ending = new Set<RunningProcess>();
  /** One broker at a time is down, because two would leave no quorum and nothing to test. */
  private brokerWork: Promise<void> = Promise.resolve();

  private readonly kinds: Record<string, () => Promise<void>> = {
    'broker killed': () => this.restartBroker('SIGKILL'),
    'kill -9': () => this.withSeat((seat) => this.replace(seat, 'SIGKILL')),
    'replies cut': () => this.cutReplies(),
    SIGSTOP: () => this.withSeat((seat) => this.pause(seat)),
    'leaders moved': () => this.restartBroker('SIGTERM'),
    'scaled up and down': () => this.addForAWhile(),
    'disk wiped': () => this.withSeat((seat) => this.replace(seat, 'SIGKILL', { wipe: true })),
    'scaled down and up': () => this.withSeat((seat) => this.replace(seat, 'SIGTERM')),
  };

  constructor(
    private readonly deployment: Deployment,
    private readonly cluster: Cluster,
    private readonly proxies: readonly CuttingProxy[],
    private readonly random: Random,
    private readonly say: (line: string) => void,
  ) {
    this.seats = [LEDGER, LEDGER, LEDGER, THE_REST, THE_REST].map((args) => ({
      process: this.spawn(args),
      busy: false,
    }));
  }

  async ready(): Promise<void> {
    await Promise.all(this.seats.map(({ process }) => process.ready(120_000)));
  }

  /** Takes the kinds in turn, so that even a short run has them all. Resolves when every fault has healed. */
  async wreak(count: number, gapMs: number): Promise<void> {
    const kinds = Object.entries(this.kinds);
    const faults: Promise<unknown>[] = [];
    for (let struck = 0; struck < count; struck++) {
      const [kind, strike] = kinds[struck % kinds.length];
      this.say(`fault ${struck + 1}: ${kind}`);
      const done = strike().then(
        () => (this.tally[kind] = (this.tally[kind] ?? 0) + 1),
        (error) => this.findings.push({ check: 'crash', message: `${kind}: ${error.message}` }),
      );
      faults.push(done);
      await sleep(gapMs * (0.5 + this.random.next()));
    }
    await Promise.all(faults);
  }

  /** From now on a process may end without that being a finding. */
  dismiss(): void {
    for (const process of this.deployment.processes) this.ending.add(process);
  }

  private spawn(args: string[], variables = {}): RunningProcess {
    const process = this.deployment.spawn(args, variables);
    void process.exited.then((code) => {
      if (this.ending.has(process)) return;
      const message = `${args} ended by itself with code ${code}: ${process.stderr}`;
      this.say(message);
      this.findings.push({ check: 'crash', message });
    });
    return process;
  }

  private async end(process: RunningProcess, signal: NodeJS.Signals): Promise<void> {
    // Until it has started, a process has no handler for SIGTERM.
    if (signal === 'SIGTERM') await eventually(() => process.logs.find(({ msg }) => msg === 'started').msg);
    this.ending.add(process);
    const code = await process.stop(signal);
    if (signal === 'SIGTERM' && code !== 0) throw new Error(`a clean stop gave code ${code}: ${process.stderr}`);
  }

  private async withSeat(fault: (seat: Seat) => Promise<void>): Promise<void> {
    while (this.seats.every(({ busy }) => busy)) await sleep(100);
    const seat = this.random.pick(this.seats.filter(({ busy }) => !busy));
    seat.busy = true;
    await fault(seat).finally(() => {
      seat.busy = false;
    });
  }

  private async replace(seat: Seat, signal: NodeJS.Signals, { wipe = false } = {}): Promise<void> {
    const { args, dataDir } = seat.process;
    try {
      await this.end(seat.process, signal);
    } finally {
      if (wipe) rmSync(dataDir, { recursive: true, force: true });
      await sleep(this.random.between(0, 4000));
      seat.process = this.spawn(args, { STOCKLINE_DATA_DIR: dataDir });
    }
  }

  private async pause({ process }: Seat): Promise<void> {
    process.child.kill('SIGSTOP');
    await sleep(PAUSE_MS);
    process.child.kill('SIGCONT');
  }

  private async addForAWhile(): Promise<void> {
    const extra = this.spawn(this.random.pick([LEDGER, THE_REST]));
    await sleep(this.random.between(3000, 12_000));
    await this.end(extra, 'SIGTERM');
  }

  private async cutReplies(): Promise<void> {
    for (let bursts = 0; bursts < 6; bursts++) {
      const proxy = this.random.pick(this.proxies);
      proxy.cutting = true;
      await sleep(150);
      proxy.cutting = false;
      await sleep(400);
    }
  }

  /** A broker that is stopped cleanly hands its leaderships over, and the election then gives them back. */
  private restartBroker(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const work = this.brokerWork.then(async () => {
      const broker = this.random.pick(this.cluster.brokers);
      await broker.kill(signal);
      await broker.start();
      await eventually(() => sleep(POLL_MS).then(() => checkInSync(this.cluster.direct)), 120_000);
      if (signal === 'SIGTERM') await eventually(this.cluster.electLeaders);
      this.say(`broker ${broker.id} is back`);
    });
    this.brokerWork = work.catch(() => {});
    return work;
  }
}
