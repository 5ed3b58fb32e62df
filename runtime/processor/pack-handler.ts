import { PackReader } from '../codec/pack';
import { messageOf } from '../errors';
import type { LogPosition } from '../log/log';
import type { LogRecord } from '../log/record-batch';
import type { Handlers } from '../service';
import type { Origin } from '../stages/origin';
import { relayedFrom } from '../stages/relay-source';
import { rowKey } from '../table';
import type { PackedTopic } from '../topic';
import { lastSequenceTable } from './bookkeeping';
import type { PartitionContext } from './context';
import type { Culprit } from './faults';
import type { SetAsideRequest } from './halts';
import { type StepSource, type Steps, setAsideCause } from './steps';

/** A pack's bytes count as work too, so that a few huge messages cannot make a huge batch. */
const BYTES_PER_WORK = 256;
/** In place of a message's number, for a record that cannot be unpacked. */
const WHOLE_RECORD = 0;

/** A sender's order holds only within one inbox, because a live message overtakes the bulk ones before it. */
export function lastSequenceKey(inbox: string, source: string): string {
  return rowKey(inbox, source);
}

/** Gives the messages in one inbox's packs to the service, and drops the repeats. */
export class PackHandler<S, M> implements StepSource {
  /** The settings that the last pack which had to wait was sent under. */
  neededSettings = 0;
  private offset = 0;
  /** Counts from 1 in each pack. */
  private messageNumber = 0;

  constructor(
    private readonly inbox: PackedTopic<M>,
    private readonly context: PartitionContext<S>,
    private readonly handlers: Handlers<M>,
    private readonly steps: Steps,
  ) {}

  /**
   * Returns false if the pack must be offered again: it needs newer settings, or the batch had no room for all of it.
   * What has been handled by then is dropped as a repeat, also by the next owner.
   */
  handle(record: LogRecord, knownSettings: number): boolean {
    const { context, steps } = this;
    if (!steps.hasRoom(this)) return false;
    this.offset = record.offset;
    let pack: PackReader<M>;
    try {
      pack = new PackReader(this.inbox.codec, record);
    } catch (error) {
      this.onUnreadable(record, error);
      context.work++;
      return true;
    }
    if (pack.settingsVersion > knownSettings) {
      this.neededSettings = pack.settingsVersion;
      return false;
    }
    context.work += 1 + Math.floor((record.valueEnd - record.valueStart) / BYTES_PER_WORK);
    return this.handleMessages(pack, record);
  }

  latestStep(): Omit<Culprit, 'id'> {
    const { topic, partition, offset } = this.position;
    const what = this.messageNumber === WHOLE_RECORD ? 'the record' : `message ${this.messageNumber}`;
    return { topic, description: `${what} at offset ${offset} of ${topic}/${partition}` };
  }

  private get position(): LogPosition {
    return { topic: this.inbox.name, partition: this.context.partition, offset: this.offset };
  }

  private handleMessages(pack: PackReader<M>, record: LogRecord): boolean {
    const { context, steps } = this;
    context.origin = () => this.originOf(pack);
    const numbered = pack.source !== '';
    const lastSequences = context.rows(lastSequenceTable);
    const key = lastSequenceKey(this.inbox.name, pack.source);
    const before = numbered ? (lastSequences.get(key) ?? -1) : -1;
    let reached = before;
    let handled = 0;
    let finished = true;
    for (let number = 1; !pack.done; number++) {
      let message: M;
      try {
        message = pack.next();
      } catch (error) {
        this.onUnreadable(record, error);
        break;
      }
      if (pack.sequence <= before) continue;
      // Messages with one sequence stay in one batch, or the later ones would be dropped as repeats.
      if (numbered && handled > 0 && pack.sequence !== reached && !steps.hasRoom(this)) {
        finished = false;
        break;
      }
      this.messageNumber = number;
      this.handleMessage(pack, message);
      reached = pack.sequence;
      handled++;
    }
    if (handled === 0) return finished;
    context.work += handled;
    if (numbered) lastSequences.put(key, reached);
    context.countMessages(this.inbox.name, handled);
    return finished;
  }

  private handleMessage(pack: PackReader<M>, message: M): void {
    const { context } = this;
    context.loggedAt = pack.loggedAt;
    const request = this.steps.begin(this);
    if (request) context.refuse(this.setAside(request));
    else this.handlers.handle(message);
    this.steps.end();
    if (context.refusal !== null)
      context.refuseFrom(context.forwarded ?? this.originOf(pack), message, context.refusal);
    context.refusal = null;
    context.forwarded = null;
  }

  private originOf({ source: sender, sequence }: PackReader<M>): Origin {
    const relayed = relayedFrom(sender);
    if (!relayed) return { ...this.position, sender };
    return { topic: relayed.topic, partition: relayed.partition, offset: sequence, sender };
  }

  private onUnreadable(record: LogRecord, error: unknown): void {
    this.messageNumber = WHOLE_RECORD;
    const request = this.steps.begin(this);
    // The error's own code could end the whole process.
    if (!request) throw new Error(messageOf(error), { cause: error });
    const message = { base64: record.value?.toString('base64') ?? null };
    this.context.deadLetter({ source: this.position, relayed: null, message, cause: this.setAside(request) });
    this.steps.end();
  }

  private setAside(request: SetAsideRequest): string {
    this.context.afterCommit(() => this.steps.forget(request));
    return setAsideCause(request, this);
  }
}
