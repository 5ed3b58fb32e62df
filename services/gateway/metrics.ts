import { Counter } from 'prom-client';

export const requests = new Counter({
  name: 'stockline_gateway_requests_total',
  help: 'Requests that the gateway has answered.',
  labelNames: ['operation', 'status'],
  registers: [],
});

export const ignoredLines = new Counter({
  name: 'stockline_gateway_ignored_lines_total',
  help: 'Order lines in webhook deliveries that had no SKU.',
  labelNames: ['channel'],
  registers: [],
});
