import { connectorMetrics } from '../../connectors/kit/metrics';
import type { Service } from '../../domain/service';
import { startWebhookConnectors } from './webhook-connectors';

export const service: Service = { name: 'connector', start: startWebhookConnectors, metrics: connectorMetrics };
