import { Counter, Gauge, Histogram, type Registry } from 'prom-client';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** The metrics that every service has. */
export class Meters {
  readonly messages: Counter<'service' | 'topic'>;
  readonly deadLetters: Counter<'service' | 'topic'>;
  readonly recoveries: Counter<'service' | 'reason'>;
  readonly commitDuration: Histogram<'service'>;
  readonly lastProcessed: Gauge<'service'>;
  readonly restoreDuration: Histogram<'service'>;
  readonly lag: Gauge<'service' | 'topic'>;
  readonly partitions: Gauge<'service'>;
  readonly standbys: Gauge<'service' | 'state'>;
  readonly halted: Gauge<'service' | 'topic'>;
  readonly ready: Gauge<'service'>;

  constructor(registry: Registry) {
    const describe = <L extends string>(name: string, help: string, ...labels: L[]): Described<L> => ({
      name: `stockline_${name}`,
      help,
      labelNames: ['service', ...labels],
      registers: [registry],
    });
    this.messages = new Counter(describe('messages_total', 'Events and internal messages handled.', 'topic'));
    this.deadLetters = new Counter(describe('dead_letters_total', 'Records dead-lettered, by their topic.', 'topic'));
    this.recoveries = new Counter(describe('recoveries_total', 'Failures that a stage has retried after.', 'reason'));
    this.commitDuration = new Histogram({
      ...describe('commit_duration_seconds', 'Time to commit a batch.'),
      buckets: SECONDS,
    });
    this.lastProcessed = new Gauge(describe('last_processed_timestamp_seconds', 'When a batch last finished.'));
    this.restoreDuration = new Histogram({
      ...describe('restore_duration_seconds', 'Time to claim and restore a partition.'),
      buckets: [0.1, 0.5, 1, 5, 15, 60, 300],
    });
    this.lag = new Gauge(describe('lag_records', 'Unread records in the partitions that this process owns.', 'topic'));
    this.partitions = new Gauge(describe('owned_partitions', 'Partitions assigned to this process.'));
    this.standbys = new Gauge(describe('standby_partitions', 'Partitions that it keeps a copy of.', 'state'));
    this.halted = new Gauge(describe('halted_partitions', 'Partitions that wait for an operator.', 'topic'));
    this.ready = new Gauge(describe('ready', '1 once the service has joined and restored, and while it is working.'));
  }
}

type Described<L> = { name: string; help: string; labelNames: (L | 'service')[]; registers: Registry[] };
