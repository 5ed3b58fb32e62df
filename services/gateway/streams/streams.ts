import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Span } from '../../../client/topics/read-topic';
import { messageOf } from '../../../runtime/errors';
import type { Connection } from '../../../runtime/service';
import { Wakeup } from '../../../runtime/time/clock';
import { MAX_STALL_MS, MAX_STREAMS } from '../limits';
import { Refusal } from '../refusal';
import { PageCache, SharedTopic } from './shared-topic';

/** Proxies end a connection that stays silent, and a write is what finds a reader that has vanished. */
const HEARTBEAT_MS = 15_000;
/** Even a quick reader may keep a stream waiting for this long. */
const BRIEF_STALL_MS = 1000;

type Stream = Readonly<{ out: ServerResponse; ending: AbortController; wakeup: Wakeup }>;

/** The open streams of server-sent events. A reader that is cut off loses nothing, because it resumes from its last id. */
export class Streams {
  private readonly open = new Set<Stream>();
  /** Since when each has waited for its reader, longest first. */
  private readonly stalled = new Map<Stream, number>();
  private readonly topics = new Map<string, SharedTopic>();
  private readonly cache = new PageCache();

  constructor(private readonly connection: Omit<Connection, 'queries'>) {}

  /** At the limit, a new stream takes the place of the one whose reader has kept it waiting longest. */
  makeRoom(): void {
    if (this.open.size < MAX_STREAMS) return;
    const [[longest, since] = [null, Infinity]] = this.stalled;
    if (longest && this.connection.clock.elapsed() - since >= BRIEF_STALL_MS) this.cutOff(longest);
    else throw new Refusal(429, `this replica has ${MAX_STREAMS} streams open`);
  }

  endAll(): void {
    for (const { ending } of this.open) ending.abort();
  }

  /** Sends a topic from the offsets on, until the stream ends. `spans` is what the topic holds now. */
  async send(name: string, spans: readonly Span[], offsets: number[], out: ServerResponse): Promise<void> {
    if (out.destroyed) return;
    const { clock, logger } = this.connection;
    const topic = this.topics.get(name) ?? new SharedTopic(this.connection, this.cache, name, spans);
    const stream = { out, ending: new AbortController(), wakeup: new Wakeup(clock) };
    this.topics.set(name, topic);
    this.open.add(stream);
    topic.listeners.add(stream.wakeup.trigger);
    stream.ending.signal.addEventListener('abort', stream.wakeup.trigger);
    out.on('close', () => stream.ending.abort());
    try {
      await this.follow(stream, topic, offsets);
    } catch (error) {
      if (!stream.ending.signal.aborted) logger.warn({ topic: name, reason: messageOf(error) }, 'ended a stream');
    } finally {
      this.open.delete(stream);
      topic.listeners.delete(stream.wakeup.trigger);
      if (topic.listeners.size === 0 || topic.failure) this.forget(topic);
      out.end();
    }
  }

  private async follow(stream: Stream, topic: SharedTopic, offsets: number[]): Promise<void> {
    const { clock } = this.connection;
    const { signal } = stream.ending;
    await this.write(stream, `id: ${offsets.join('.')}\n\n`);
    let heartbeatAt = clock.elapsed() + HEARTBEAT_MS;
    while (!signal.aborted) {
      if (topic.failure) throw topic.failure;
      for (const [partition, end] of topic.ends.entries()) {
        while ((offsets[partition] ?? end) < end && !signal.aborted) {
          await this.write(stream, await nextEvents(topic, partition, offsets));
        }
      }
      if (clock.elapsed() >= heartbeatAt) {
        await this.write(stream, ':\n\n');
        heartbeatAt = clock.elapsed() + HEARTBEAT_MS;
      }
      await stream.wakeup.wait(heartbeatAt - clock.elapsed());
    }
  }

  /** Nothing more is taken from the log until the reader has taken this, so a slow one grows lag and not memory. */
  private async write(stream: Stream, bytes: Buffer | string): Promise<void> {
    if (stream.out.write(bytes)) return;
    const cancel = this.connection.clock.schedule(() => this.cutOff(stream), MAX_STALL_MS, 'poll');
    this.stalled.set(stream, this.connection.clock.elapsed());
    try {
      await once(stream.out, 'drain', { signal: stream.ending.signal });
    } finally {
      this.stalled.delete(stream);
      cancel();
    }
  }

  private cutOff(stream: Stream): void {
    this.open.delete(stream);
    this.stalled.delete(stream);
    stream.ending.abort();
    // A reset also frees what the kernel has buffered.
    stream.out.socket?.resetAndDestroy();
  }

  private forget(topic: SharedTopic): void {
    topic.close();
    if (this.topics.get(topic.name) === topic) this.topics.delete(topic.name);
  }
}

/** The text of a partition's next few events. It moves `offsets` past them. */
async function nextEvents(topic: SharedTopic, partition: number, offsets: number[]): Promise<Buffer> {
  const { entries, next } = await topic.read(partition, offsets[partition] ?? 0);
  let text = '';
  for (const { offset, value, error } of entries) {
    offsets[partition] = offset + 1;
    if (!error) text += `id: ${offsets.join('.')}\ndata: ${JSON.stringify(value)}\n\n`;
  }
  offsets[partition] = next;
  return Buffer.from(text);
}
