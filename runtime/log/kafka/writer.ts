import { hasCode, messageOf, StocklineError } from '../../errors';
import type { Write, Writer } from '../log';
import type { Cluster, Coordinator } from './cluster';
import { addPartitionsRequest, commitRequest, initProducerRequest, type Producer } from './requests';
import { Sender } from './sender';

/** How long a writer that died, and that nobody fenced, can keep readers of its partitions waiting. */
const TRANSACTION_TIMEOUT_MS = 45_000;

export async function openKafkaWriter(cluster: Cluster, transactionalId: string): Promise<Writer> {
  const coordinator: Coordinator = { kind: 'transaction', id: transactionalId };
  const producer = await nextEpoch(cluster, coordinator, { transactionalId, producerId: -1, producerEpoch: -1 });
  return new KafkaWriter(cluster, coordinator, producer);
}

function nextEpoch(cluster: Cluster, coordinator: Coordinator, current: Producer): Promise<Producer> {
  const request = initProducerRequest(current, TRANSACTION_TIMEOUT_MS);
  return cluster.retry(`open writer ${coordinator.id}`, () =>
    cluster.atCoordinator(coordinator, 'admin', (connection) => connection.send(request)),
  );
}

class KafkaWriter implements Writer {
  private sender: Sender;
  private previous: Promise<unknown> = Promise.resolve();
  private finished: StocklineError | null = null;
  /** Set when a request to commit may still be on its way, although a later copy of it was answered. */
  private strayCommit = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly coordinator: Coordinator,
    private producer: Producer,
  ) {
    this.sender = new Sender(cluster, producer);
  }

  commit(writes: readonly Write[]): Promise<number[]> {
    // A producer has one transaction at a time, so two that overlapped would be committed as one.
    const done = this.previous.then(() => this.transact(writes));
    this.previous = done.catch(() => {});
    return done;
  }

  private async transact(writes: readonly Write[]): Promise<number[]> {
    if (this.finished) throw this.finished;
    if (writes.length === 0) return [];
    try {
      if (this.strayCommit) await this.renew();
      await this.begin(writes);
      const offsets = await this.sender.send(writes);
      await this.end();
      return offsets;
    } catch (error) {
      this.finished = new StocklineError('fenced', messageOf(error), { cause: error });
      throw hasCode(error, 'misconfigured') ? error : this.finished;
    }
  }

  /** Under the same epoch, the stray request could commit half of the next transaction. */
  private async renew(): Promise<void> {
    this.producer = await nextEpoch(this.cluster, this.coordinator, this.producer);
    this.sender = new Sender(this.cluster, this.producer);
    this.strayCommit = false;
  }

  private async begin(writes: readonly Write[]): Promise<void> {
    const { cluster, coordinator } = this;
    // The coordinator's refusal would not say which topic is missing or forbidden.
    const unknown = writes.filter((write) => !cluster.leaderOf(write));
    await Promise.all(
      unknown.map((write) => cluster.retry(`write to ${write.topic}`, () => cluster.findLeader(write))),
    );
    const request = addPartitionsRequest(this.producer, writes);
    await cluster.retry(`begin a transaction of ${coordinator.id}`, () =>
      cluster.atCoordinator(coordinator, 'write', (connection) => connection.send(request)),
    );
  }

  private async end(): Promise<void> {
    const { cluster, coordinator } = this;
    let sent = 0;
    await cluster.retry(`commit a transaction of ${coordinator.id}`, () =>
      cluster.atCoordinator(coordinator, 'write', (connection) => {
        sent++;
        return connection.send(commitRequest(this.producer));
      }),
    );
    this.strayCommit = sent > 1;
  }
}
