import { connectorMetrics } from '../../connectors/kit/metrics';
import type { Service } from '../../domain/service';
import { startConnectors } from './connectors';

export const service: Service = { name: 'connector', start: (env) => startConnectors(env), metrics: connectorMetrics };
