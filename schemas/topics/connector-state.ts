import type { TopicBase } from '../../runtime/topic';
import { DAY_MS } from '../values';

export function connectorState(channel: string): TopicBase {
  return {
    name: `connector.${channel}`,
    doc: "What one channel's connector has pushed, spent and still owes.",
    partitions: 'one',
    // Only closed segments are compacted, and a restart reads all that is left.
    config: { 'cleanup.policy': 'compact', 'segment.bytes': String(64 * 2 ** 20), 'segment.ms': String(DAY_MS) },
    reader: null,
  };
}
