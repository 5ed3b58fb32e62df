export type { Connector } from './connectors/kit/connector';
export { connectorMetrics } from './connectors/kit/metrics';
export type {
  Call,
  ConnectorOptions,
  Figure,
  Limits,
  OrderOutcome,
  OutcomeCall,
  PushResult,
  RefusedRow,
} from './connectors/kit/options';
export { type Surroundings, startConnector } from './connectors/kit/start';
export { checkResponse, Refused, Throttled } from './connectors/kit/verdict';
