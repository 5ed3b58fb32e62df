import { connectorMetrics } from '../../connectors/kit/metrics';
import type { Service } from '../../domain/service';
import { startFleet } from './webhook-connectors';

export const service: Service = { name: 'connector', start: startFleet, metrics: connectorMetrics };
