import { setImmediate } from 'node:timers/promises';
import { type Outgoing, prepareEvent, sendPrepared } from '../../client/topics/send';
import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { MAX_BATCH_EVENTS, MAX_WAITING_BYTES } from './limits';
import { type EventFault, Refusal } from './refusal';

const MAX_FAULTS = 20;
/** What a waiting request costs beyond its body. */
const REQUEST_BYTES = 16 * 2 ** 10;

/** The way from a request into the log. */
export class Intake {
  private readonly waiting = new Set<Promise<void>>();
  private waitingBytes = 0;

  constructor(private readonly connection: Pick<Connection, 'log'>) {}

  /** Resolves once all the events are durable. `bytes` is the size of the request that they came in. */
  async send(events: readonly Outgoing[], bytes: number, from: keyof typeof MAX_WAITING_BYTES): Promise<void> {
    const cost = bytes + REQUEST_BYTES;
    if (this.waitingBytes + cost > MAX_WAITING_BYTES[from]) {
      throw new Refusal(429, 'too many events are waiting for the log; nothing was sent, so try again shortly');
    }
    const sending = sendPrepared(this.connection, events);
    this.waiting.add(sending);
    this.waitingBytes += cost;
    try {
      await sending;
    } finally {
      this.waiting.delete(sending);
      this.waitingBytes -= cost;
    }
  }

  /** Lets the requests in hand be answered before a stop, because some shops never deliver twice. */
  async finish(): Promise<void> {
    await Promise.allSettled(this.waiting);
    await setImmediate();
  }
}

/** A caller who is waiting for the answer can mend a bad event, so it is refused here instead of being dead-lettered. */
export function checkEvents(events: readonly unknown[]): Outgoing[] {
  if (events.length > MAX_BATCH_EVENTS) {
    throw new Refusal(413, `the batch has ${events.length} events, and the limit is ${MAX_BATCH_EVENTS}`);
  }
  const outgoing: Outgoing[] = [];
  const faults: EventFault[] = [];
  for (const [index, event] of events.entries()) {
    try {
      const prepared = prepareEvent(event);
      if (prepared.fault === null) outgoing.push(prepared);
      else faults.push({ index, message: prepared.fault });
    } catch (error) {
      if (!hasCode(error, 'usage')) throw error;
      faults.push({ index, message: error.message });
    }
    if (faults.length === MAX_FAULTS) break;
  }
  const [first] = faults;
  if (first) throw new Refusal(422, `nothing was sent; event ${first.index}: ${first.message}`, faults);
  return outgoing;
}
