import { Gauge } from 'prom-client';

const byChannel = { labelNames: ['channel'] as const, registers: [] };

export const syncLatency = new Gauge({
  name: 'stockline_sync_latency_p99_seconds',
  help: 'The P99 delay from a change reaching the log to the channel taking it, capped at 15 minutes.',
  ...byChannel,
});

export const channelStale = new Gauge({
  name: 'stockline_channel_stale',
  help: '1 while a channel has stopped taking its availability or reports failures.',
  ...byChannel,
});
