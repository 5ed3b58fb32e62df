import { connectorMetrics } from '../../connector-kit/metrics';
import type { Service } from '../../schemas/service';
import { startFleet } from './fleet';

export const service: Service = { name: 'connector', start: startFleet, metrics: connectorMetrics };
