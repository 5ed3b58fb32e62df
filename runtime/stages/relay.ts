import { hasFraction } from '../codec/map-quantities';
import { hasCode } from '../errors';
import { Records } from '../log/record-batch';
import { Writes } from '../log/writes';
import type { Consumer, MessageContext, PartitionPage, Relay } from '../service';
import { requireFormat } from '../service';
import { sleep } from '../time/clock';
import { deadLettersTopic, type PackedTopic } from '../topic';
import { isTombstone } from '../wire';
import type { Decoder } from '../wire/wire';
import { addDeadLetter } from './dead-letter';
import { MessageSender, Packs } from './message-sender';
import { sourceName } from './relay-source';
import type { StageEnvironment } from './stage';

const PAUSE_POLL_MS = 10;

class RelayContext<S> extends MessageSender implements MessageContext<S> {
  loggedAt = 0;
  offset = 0;
  refusal: string | null = null;

  constructor(
    readonly settings: S,
    readonly formatLevel: number,
    partitions: number,
    private readonly packs: Packs,
  ) {
    super(partitions);
  }

  sendTo<M>(inbox: PackedTopic<M>, partition: number, message: M): void {
    this.packs.to(inbox, partition).add(message, this.offset, this.loggedAt);
  }

  refuse(cause: string): void {
    this.refusal ??= cause;
  }
}

export function relayConsumer<S, E>(relay: Relay<S, E>, env: StageEnvironment<S>): Consumer {
  const decoder = env.wire.decoder(relay.topic);
  return {
    topic: relay.topic,
    async handle(pages, signal): Promise<void> {
      while (env.settingsReader.paused && !signal.aborted) await sleep(env.clock, PAUSE_POLL_MS, signal);
      for (const { records } of pages) await decoder.prepare(records);
      const { version } = env.settingsReader;
      let routed = route(relay, decoder, env, pages);
      if (routed.letters.count > 0) {
        // Stock for a channel that was added a moment ago must not be refused under the old settings.
        await env.settingsReader.refresh();
        if (env.settingsReader.version > version) routed = route(relay, decoder, env, pages);
      }
      const { letters } = routed;
      // Letters go first. After a crash, a refused record may pass under newer settings, and its receiver would drop it
      // as a repeat if later ones had arrived. Its letter is then all that is left of it.
      if (letters.count > 0) await env.log.append([{ topic: deadLettersTopic.name, partition: 0, records: letters }]);
      const writes = routed.writes.list();
      if (writes.length > 0) await env.log.append(writes);
      env.meters.deadLetters.inc({ service: env.service, topic: relay.topic.name }, letters.count);
    },
  };
}

function route<S, E>(
  relay: Relay<S, E>,
  decoder: Decoder<E>,
  { settingsReader }: StageEnvironment<S>,
  pages: readonly PartitionPage[],
): Readonly<{ writes: Writes; letters: Records }> {
  const topic = relay.topic.name;
  const writes = new Writes();
  const letters = new Records();
  for (const page of pages) {
    const packs = new Packs(writes, {
      source: sourceName({ ...page, topic }),
      settingsVersion: settingsReader.version,
      formatLevel: settingsReader.formatLevel,
    });
    const context = new RelayContext(
      settingsReader.current,
      settingsReader.formatLevel,
      settingsReader.partitions,
      packs,
    );
    for (const record of page.records) {
      if (isTombstone(record)) continue;
      context.offset = record.offset;
      context.loggedAt = record.timestamp;
      try {
        const event = decoder.decode(record);
        if (context.formatLevel < 2 && hasFraction(relay.topic.shape, event)) requireFormat(context, 2);
        relay.route(event, context);
      } catch (error) {
        if (!hasCode(error, 'bad_record')) throw error;
        context.refuse(error.message);
      }
      if (context.refusal === null) continue;
      const source = { topic, partition: page.partition, offset: record.offset };
      addDeadLetter(letters, source, record, context.refusal);
      context.refusal = null;
    }
    packs.seal();
  }
  return { writes, letters };
}
