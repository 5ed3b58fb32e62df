export type { Connector } from './connector-kit/connector';
export { connectorMetrics } from './connector-kit/metrics';
export type {
  Call,
  ConnectorOptions,
  Figure,
  Limits,
  OrderOutcome,
  PushResult,
  RefusedRow,
} from './connector-kit/options';
export { type Surroundings, startConnector } from './connector-kit/start';
export { checkResponse, Refused, Throttled } from './connector-kit/verdict';
