import type { OutgoingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { type Span, spansOf } from '../../../client/topics/read-topic';
import { resolveChannel } from '../../../domain/settings/names';
import { availability } from '../../../schemas/topics/outbound';
import { change } from '../answers';
import { Refusal } from '../refusal';
import { checked, name, type Route } from '../route';

const query = z.strictObject({
  channel: name,
  from: z.string().default('now').describe('`now`, `start` (which gives every SKU), or the id of an event.'),
});

export const availabilityRoute: Route = {
  method: 'GET',
  path: '/v1/availability',
  id: 'followAvailability',
  summary: "A channel's availability as server-sent events. The schema is that of each event's data.",
  access: 'read',
  query,
  headers: { 'Last-Event-ID': 'Resumes after this event, whatever `from` says.' },
  status: 200,
  answer: change,
  answerType: 'text/event-stream',
  async handle({ gateway, request, reply }): Promise<void> {
    const { channel, from } = checked(query, request.query);
    const known = resolveChannel(gateway.settings(), channel);
    if (!known) throw new Refusal(404, `the settings have no channel ${JSON.stringify(channel)}`);
    const topic = availability(known.name).name;
    const spans = await spansOf(gateway, topic);
    const offsets = startOf(spans, String(request.headers['last-event-id'] || from));
    gateway.streams.makeRoom();
    const headers = { ...reply.getHeaders(), 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };
    reply.hijack().raw.writeHead(200, headers as OutgoingHttpHeaders);
    await gateway.streams.send(topic, spans, offsets, reply.raw);
  },
};

/** An id lists the next offset of every partition, so any replica can resume from it. */
function startOf(spans: readonly Span[], from: string): number[] {
  if (from === 'now') return spans.map(({ end }) => end);
  if (from === 'start') return spans.map(({ offset }) => offset);
  if (!/^\d{1,15}(\.\d{1,15})*$/.test(from)) throw new Refusal(400, 'start from "now", "start" or the id of an event');
  const offsets = from.split('.').map(Number);
  const resumed = spans.map(({ offset, partition }) => Math.max(offset, offsets[partition] ?? 0));
  if (offsets.length === spans.length && spans.every(({ end }, at) => (offsets[at] ?? 0) <= end)) return resumed;
  throw new Refusal(410, 'this id is not from this channel, or its topic was made again; read it with from=start');
}
