import { StocklineError } from '../../errors';
import { BrokerConnection, nameOf } from './connection';
import type { Address, KafkaAccess } from './options';

/**
 * A broker answers one request at a time on each socket, so a request borrows a whole connection. Each purpose has
 * its own, so that a write or a heartbeat never finds them all parked in long polls.
 */
export type Purpose = 'admin' | 'write' | 'poll' | 'heartbeat';

/** Writers, fetchers and group members limit their own requests. Admin calls can come by the hundred. */
const MAX_ADMIN_CONNECTIONS = 4;
export const REQUEST_TIMEOUT_MS = 15_000;

type Pool = { idle: BrokerConnection[]; busy: number; waiting: ((failure: unknown) => void)[] };

export type Work<Answer> = (connection: BrokerConnection) => Promise<Answer>;

export class Connections {
  private readonly pools = new Map<string, Pool>();
  private readonly all = new Set<BrokerConnection>();
  private closed: StocklineError | null = null;

  constructor(private readonly access: KafkaAccess) {}

  async use<Answer>(
    address: Address,
    purpose: Purpose,
    work: Work<Answer>,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<Answer> {
    const pool = this.poolFor(`${purpose} ${nameOf(address)}`);
    while (purpose === 'admin' && pool.busy >= MAX_ADMIN_CONNECTIONS) {
      const failure = await new Promise((wake) => pool.waiting.push(wake));
      if (failure) throw failure;
    }
    if (this.closed) throw this.closed;
    pool.busy++;
    const idle = this.takeIdle(pool);
    const connection = idle ?? new BrokerConnection(address, this.access);
    this.all.add(connection);
    try {
      if (!idle) await connection.open();
      return await connection.run(work, timeoutMs);
    } catch (error) {
      // Otherwise those who wait for a silent broker would each sit out a timeout in turn.
      if (!connection.alive) for (const wake of pool.waiting.splice(0)) wake(error);
      throw error;
    } finally {
      pool.busy--;
      if (connection.alive) pool.idle.push(connection);
      else this.all.delete(connection);
      pool.waiting.shift()?.(null);
    }
  }

  close(): void {
    this.closed = new StocklineError('unavailable', 'The log is closed');
    for (const connection of this.all) connection.close(this.closed);
  }

  private poolFor(key: string): Pool {
    const pool = this.pools.get(key) ?? { idle: [], busy: 0, waiting: [] };
    this.pools.set(key, pool);
    return pool;
  }

  private takeIdle(pool: Pool): BrokerConnection | null {
    for (let connection = pool.idle.pop(); connection; connection = pool.idle.pop()) {
      if (connection.alive) return connection;
      this.all.delete(connection);
    }
    return null;
  }
}
