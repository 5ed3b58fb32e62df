import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { z } from 'zod';
import { followTopic, type Span, spansOf } from '../../../client/topics/read-topic';
import { messageOf } from '../../../runtime/errors';
import { availability } from '../../../schemas/topics/outbound';
import { change } from '../answers';
import { Refusal } from '../refusal';
import { checked, type Gateway, name, type Route } from '../route';

export const MAX_STREAMS = 200;
/** Proxies end a connection that stays silent, and a write is what finds a reader that has vanished. */
const HEARTBEAT_MS = 15_000;
const CHUNK_LENGTH = 2 ** 16;

const query = z.strictObject({
  channel: name,
  from: z.string().default('now').describe('`now`, `start` (which gives every SKU), or the id of an event.'),
});

export const availabilityRoute: Route = {
  method: 'GET',
  path: '/v1/availability',
  id: 'followAvailability',
  summary: "A channel's figures as server-sent events. The schema is that of each event's data.",
  access: 'read',
  query,
  headers: { 'Last-Event-ID': 'Resumes after this event, whatever `from` says.' },
  status: 200,
  answer: change,
  answerType: 'text/event-stream',
  async handle({ gateway, request, reply }): Promise<void> {
    const { channel, from } = checked(query, request.query);
    const known = gateway.settings().channelsByName.get(channel);
    if (!known) throw new Refusal(404, `the settings have no channel ${JSON.stringify(channel)}`);
    const topic = availability(known.name).name;
    const after = startOf(await spansOf(gateway, topic), String(request.headers['last-event-id'] || from));
    if (gateway.streams.size >= MAX_STREAMS) throw new Refusal(429, `this replica has ${MAX_STREAMS} streams open`);
    const headers = { ...reply.getHeaders(), 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' };
    reply.hijack().raw.writeHead(200, headers as OutgoingHttpHeaders);
    await stream(gateway, topic, after, reply.raw);
  },
};

/** An id lists the next offset of every partition, so any replica can resume from it. */
function startOf(spans: readonly Span[], from: string): readonly Span[] {
  if (from === 'now') return spans;
  if (from === 'start') return spans.map((span) => ({ ...span, end: span.offset }));
  if (!/^\d{1,15}(\.\d{1,15})*$/.test(from)) throw new Refusal(400, 'start from "now", "start" or the id of an event');
  const offsets = from.split('.').map(Number);
  const resumed = spans.map((span) => ({ ...span, end: Math.max(span.offset, offsets[span.partition] ?? 0) }));
  if (offsets.length === spans.length && spans.every(({ end }, at) => (offsets[at] ?? 0) <= end)) return resumed;
  throw new Refusal(410, 'this id is not from this channel, or its topic was made again; read it with from=start');
}

async function stream(gateway: Gateway, topic: string, after: readonly Span[], out: ServerResponse): Promise<void> {
  if (out.destroyed) return;
  const ending = new AbortController();
  const { signal } = ending;
  gateway.streams.add(ending);
  out.on('close', () => ending.abort());
  const heartbeat = setInterval(() => out.writableNeedDrain || out.write(':\n\n'), HEARTBEAT_MS);
  // Nothing more is taken from the log until the reader has taken this, so a slow one grows lag and not memory.
  const write = async (text: string): Promise<unknown> => out.write(text) || once(out, 'drain', { signal });
  const offsets = after.map(({ end }) => end);
  try {
    await write(`id: ${offsets.join('.')}\n\n`);
    for await (const entries of followTopic(gateway, topic, signal, after)) {
      let chunk = '';
      for (const { partition, offset, value, error } of entries) {
        offsets[partition] = offset + 1;
        if (!error) chunk += `id: ${offsets.join('.')}\ndata: ${JSON.stringify(value)}\n\n`;
        if (chunk.length < CHUNK_LENGTH) continue;
        await write(chunk);
        chunk = '';
      }
      await write(chunk);
    }
  } catch (error) {
    if (!signal.aborted) gateway.logger.warn({ topic, reason: messageOf(error) }, 'ended a stream');
  } finally {
    clearInterval(heartbeat);
    gateway.streams.delete(ending);
    out.end();
  }
}
