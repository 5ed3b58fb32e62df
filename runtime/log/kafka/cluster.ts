import { setMaxListeners } from 'node:events';
import { messageOf, StocklineError } from '../../errors';
import { sleep, systemClock } from '../../time/clock';
import type { TopicPartition } from '../log';
import { nameOf } from './connection';
import { Connections, type Purpose, type Work } from './connections';
import { Attempts, BrokerRefusal, Code, isRefusal, Missing, throwIfRefused } from './failures';
import type { Address, KafkaOptions } from './options';
import { type Metadata, metadataRequest, type TopicMetadata } from './requests';

const TIMEOUT_MS = 30_000;
/** A cluster that has never answered is more likely a wrong address than an election, so a command says so soon. */
const FIRST_CONTACT_TIMEOUT_MS = 3000;
const METADATA_TIMEOUT_MS = 5000;
const WARNING_INTERVAL_MS = 10_000;
const MAX_CLOCK_GAP_MS = 60_000;

export type Coordinator = Readonly<{ kind: 'group' | 'transaction'; id: string }>;

/** A partition's epoch rises each time that it gets a new leader. */
export type Leader = Readonly<{ address: Address; epoch: number }>;

/** Knows which broker to ask, and how long to keep asking. Names here already have the deployment's prefix. */
export class Cluster {
  readonly connections: Connections;
  private readonly closing = new AbortController();
  private brokers = new Map<number, Address>();
  private lastAnswered: Address | null = null;
  private readonly topics = new Map<string, TopicMetadata>();
  private readonly coordinators = new WeakMap<Coordinator, Address>();
  private refreshing: Promise<unknown> = Promise.resolve();
  private nextRefresh: { topics: Set<string>; done: Promise<Metadata> } | null = null;
  /** The brokers' time less `performance.now()`, once one of them has dated a write. */
  private brokerTimeOrigin: number | null = null;
  private warnedAt = Number.NEGATIVE_INFINITY;

  constructor(readonly options: KafkaOptions) {
    this.connections = new Connections(options);
    setMaxListeners(0, this.closing.signal);
  }

  get timeoutMs(): number {
    const { timeoutMs = TIMEOUT_MS } = this.options;
    return this.lastAnswered ? timeoutMs : Math.min(timeoutMs, FIRST_CONTACT_TIMEOUT_MS);
  }

  /** `action` completes "Cannot ...". Whatever it throws is a `StocklineError`. */
  async retry<Answer>(action: string, attempt: () => Promise<Answer>, timeoutMs?: number): Promise<Answer> {
    const attempts = new Attempts(action);
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const delayMs = attempts.after(error, timeoutMs ?? this.timeoutMs);
        if (typeof delayMs !== 'number') throw delayMs;
        await this.pause(delayMs);
      }
    }
  }

  pause(ms: number): Promise<void> {
    return sleep(systemClock, ms, this.closing.signal);
  }

  /** For failures that no caller hears of. An outage hits hundreds of cursors at once, so most of them are dropped. */
  warn(message: string, error: unknown): void {
    if (this.closing.signal.aborted || performance.now() - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = performance.now();
    this.options.logger.warn({ cause: messageOf(error) }, message);
  }

  /** The answer is newer than the call. Calls that come during one request share the next. */
  refresh(topics: Iterable<string>): Promise<Metadata> {
    if (!this.nextRefresh) {
      const wanted = new Set<string>();
      const done = this.refreshing.then(() => {
        this.nextRefresh = null;
        return this.loadMetadata([...wanted]);
      });
      this.nextRefresh = { topics: wanted, done };
      this.refreshing = done.catch(() => {});
    }
    for (const topic of topics) this.nextRefresh.topics.add(topic);
    return this.nextRefresh.done;
  }

  /** As of the last refresh of that topic, like `leaderOf`. */
  topicId(topic: string): string | undefined {
    return this.topics.get(topic)?.id;
  }

  /** Its `address` is the same object for as long as the broker stays there, so it can be a key. */
  leaderOf({ topic, partition }: TopicPartition): Leader | undefined {
    const leader = this.topics.get(topic)?.leaders[partition];
    const address = leader && this.brokers.get(leader.broker);
    return address && { address, epoch: leader.epoch };
  }

  /** A broker that has just had a write replicated is in touch with the others, so it is the one to ask for leaders. */
  tookWrite(broker: Address, appendTime: number): void {
    this.lastAnswered = broker;
    if (appendTime >= 0) this.brokerTimeOrigin = appendTime - performance.now();
  }

  /** The date for a new batch. A broker refuses one from the future, and soon deletes one from long ago. */
  timestamp(): number {
    const own = Date.now();
    const brokers = this.brokerTimeOrigin === null ? own : Math.round(this.brokerTimeOrigin + performance.now());
    return Math.abs(own - brokers) > MAX_CLOCK_GAP_MS ? brokers : own;
  }

  /** Asks again where the leader is, and fails with the reason if there is none. */
  async findLeader({ topic, partition }: TopicPartition): Promise<Leader> {
    await this.refresh([topic]);
    const leader = this.leaderOf({ topic, partition });
    if (leader) return leader;
    const known = this.topics.get(topic);
    if (!known || known.error === Code.unknownTopic) throw new Missing(`the topic ${topic} does not exist`);
    throwIfRefused(known.error);
    if (known.leaders[partition] === undefined) throw new Missing(`the topic ${topic} has no partition ${partition}`);
    throw new BrokerRefusal(Code.noLeader);
  }

  async atCoordinator<Answer>(
    of: Coordinator,
    purpose: Purpose,
    work: Work<Answer>,
    timeoutMs?: number,
  ): Promise<Answer> {
    const address = this.coordinators.get(of) ?? (await this.findCoordinator(of));
    try {
      return await this.connections.use(address, purpose, work, timeoutMs);
    } catch (error) {
      const stillThere = isRefusal(error, Code.concurrentTransactions, Code.rebalancing);
      if (!stillThere) this.coordinators.delete(of);
      throw error;
    }
  }

  close(): void {
    this.connections.close();
    this.closing.abort();
  }

  private async findCoordinator(of: Coordinator): Promise<Address> {
    const request = { groupId: of.id, coordinatorType: of.kind === 'group' ? 0 : 1 };
    const { coordinator } = await this.atAnyBroker(({ broker }) => broker.findGroupCoordinator(request));
    const address = { host: coordinator.host, port: coordinator.port };
    this.coordinators.set(of, address);
    return address;
  }

  private async loadMetadata(topics: readonly string[]): Promise<Metadata> {
    const metadata = await this.atAnyBroker((connection) => connection.send(metadataRequest(topics)));
    for (const [id, address] of metadata.brokers) {
      const known = this.brokers.get(id);
      if (known && nameOf(known) === nameOf(address)) metadata.brokers.set(id, known);
    }
    this.brokers = metadata.brokers;
    for (const topic of metadata.topics)
      this.topics.set(topic.name, withNewestLeaders(topic, this.topics.get(topic.name)));
    return metadata;
  }

  private async atAnyBroker<Answer>(work: Work<Answer>): Promise<Answer> {
    const last = this.lastAnswered;
    const candidates = [...(last ? [last] : []), ...this.brokers.values(), ...this.options.brokers];
    let failure: unknown;
    for (const address of new Map(candidates.map((each) => [nameOf(each), each])).values()) {
      try {
        const answer = await this.connections.use(address, 'admin', work, METADATA_TIMEOUT_MS);
        this.lastAnswered = address;
        return answer;
      } catch (error) {
        if (error instanceof BrokerRefusal || error instanceof StocklineError) throw error;
        failure = error;
      }
    }
    if (last) throw failure;
    throw new Error(`${messageOf(failure)}. Check KAFKA_BOOTSTRAP_SERVERS and KAFKA_SECURITY_PROTOCOL`);
  }
}

/** A broker that is behind may still name a leader that is known to have been replaced. */
function withNewestLeaders(topic: TopicMetadata, known: TopicMetadata | undefined): TopicMetadata {
  if (known?.id !== topic.id) return topic;
  const leaders = topic.leaders.map((leader, partition) => {
    const before = known.leaders[partition];
    return before && before.epoch > leader.epoch ? before : leader;
  });
  return { ...topic, leaders };
}
