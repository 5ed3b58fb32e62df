import { Counter, Gauge, type Metric } from 'prom-client';

export const itemsSent = new Counter({
  name: 'stockline_connector_items_total',
  help: 'Availability (kind `figure`) and outcomes sent to a channel, by how the call ended.',
  labelNames: ['channel', 'kind', 'result'] as const,
  registers: [],
});

/** The connectors of this process. Counting a backlog reads an index, so it is done only for a scrape. */
export const watched = new Set<Readonly<{ channel: string; pending(): number | null }>>();

const pendingItems: Gauge<'channel'> = new Gauge({
  name: 'stockline_connector_pending',
  help: 'Listings and order lines with something that the channel has not taken yet.',
  labelNames: ['channel'] as const,
  registers: [],
  collect(): void {
    pendingItems.reset();
    for (const connector of watched) {
      const pending = connector.pending();
      if (pending !== null) pendingItems.set({ channel: connector.channel }, pending);
    }
  },
});

/** Register these with your own prom-client registry. */
export const connectorMetrics: readonly Metric[] = [itemsSent, pendingItems];
