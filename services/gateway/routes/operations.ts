import { readStatus } from '../../../client/admin/status';
import { readLast, spansOf } from '../../../client/topics/read-topic';
import { sum } from '../../../domain/sum';
import { INBOUND } from '../../../schemas/topics';
import { alerts } from '../../../schemas/topics/outbound';
import * as answers from '../answers';
import { readHealth } from '../health';
import { type Gateway, limit, read } from '../route';

export const operationRoutes = [
  read('/v1/status', {
    id: 'getStatus',
    summary: "Each service's replicas and lag.",
    input: {},
    answer: answers.status,
    async handle(gateway) {
      const [received, services] = await Promise.all([countReceived(gateway), readStatus(gateway)]);
      const { channels, timeZone } = gateway.settings();
      return { channels: channels.map((channel) => channel.name), timeZone, received, services };
    },
  }),
  read('/v1/health', {
    id: 'getHealth',
    summary: 'The four health figures against their aims.',
    input: {},
    answer: answers.health,
    handle: readHealth,
  }),
  read('/v1/alerts', {
    id: 'listAlerts',
    summary: 'The newest alerts, newest first.',
    input: { limit: limit(100, 1000) },
    answer: answers.alerts,
    async handle(gateway, { limit: most }) {
      const entries = await readLast(gateway, alerts.name, most);
      const readable = entries.flatMap(({ value }) => answers.alert.safeParse(value).data ?? []);
      // A crash may write an alert twice.
      return { alerts: [...new Map(readable.map((alert) => [alert.id, alert])).values()].reverse() };
    },
  }),
];

async function countReceived(gateway: Gateway): Promise<Record<string, number>> {
  const counts = INBOUND.map(async ({ name: topic }) => {
    const spans = await spansOf(gateway, topic);
    return [topic, sum(spans, ({ end }) => end)];
  });
  return Object.fromEntries(await Promise.all(counts));
}
