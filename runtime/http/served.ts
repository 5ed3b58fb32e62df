import { setTimeout as delay } from 'node:timers/promises';
import type { MetricObjectWithValues, MetricValue } from 'prom-client';
import { StocklineError } from '../errors';
import type { Host } from '../hosting/host';
import type { HttpApi } from '../service';
import type { QueryReply, QueryRequest } from './query-client';

/** A scrape is answered by then with what there is, even while a broker is down. */
const MEASURE_MS = 2000;

/** What the port asks of the services behind it. Every answer is plain data, so they may be in another thread. */
export type Calls = Readonly<{
  notReadyReasons(): Promise<string[]>;
  metrics(): Promise<MetricObjectWithValues<MetricValue<string>>[]>;
  query(request: QueryRequest): Promise<QueryReply>;
  stop(): Promise<void>;
}>;

export type Served = Calls & Readonly<{ services: readonly string[]; api?: HttpApi }>;

export function served<S>(host: Host<S>): Served {
  return {
    services: host.services.map(({ service }) => service.name),
    api: host.services.find(({ running }) => running?.api)?.running?.api,
    notReadyReasons: async () => host.notReadyReasons,
    stop: () => host.stop(),
    async metrics(): ReturnType<Calls['metrics']> {
      await Promise.race([host.measure(), delay(MEASURE_MS, null, { ref: false })]);
      return host.registry.getMetricsAsJSON();
    },
    async query({ service, partition, name, args }): Promise<QueryReply> {
      try {
        return { result: await host.ask(service, partition, name, args) };
      } catch (error) {
        if (!(error instanceof StocklineError)) throw error;
        return { error: { code: error.code, message: error.message } };
      }
    },
  };
}
