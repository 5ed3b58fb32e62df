import { sum } from '../../domain/sum';
import { groupBy } from '../../runtime/collections';
import { unavailable } from '../../runtime/errors';
import type { LogAccess } from '../../runtime/log/log';
import { catchUp, type Lag, readLag } from '../../runtime/stages/catch-up';
import { groupOf, type TopicBase } from '../../runtime/topic';
import { allTopics, INBOXES, PACKED_OUTPUTS } from '../../schemas/topics';
import { isRunning } from '../running';

export type ServiceStatus = Readonly<{
  service: string;
  replicas: number;
  /** Unread records. A record of an internal topic holds many messages. */
  lag: number;
  /** It has timers that are due, such as a sweep or a short order line. */
  busy: boolean;
  topics: Readonly<Record<string, number>>;
  halted: readonly Halted[];
}>;

/** A partition that waits for an operator. The reason gives the cause and the way out. */
export type Halted = Readonly<{ service: string; partition: number; reason: string }>;

/** A wait gives up on a halted partition after this long, which lets a service that has just been restarted go on. */
const HALTED_TIMEOUT_MS = 15_000;

const READ_TOPICS = allTopics([]).filter(({ reader }) => reader !== null);

export async function readStatus({ log }: LogAccess): Promise<ServiceStatus[]> {
  const lags = await readLag(log, READ_TOPICS);
  return Promise.all(
    [...new Set(lags.map(({ service }) => service))].map(async (service) => {
      const own = lags.filter((lag) => lag.service === service);
      const topics: Record<string, number> = {};
      for (const { topic, behind } of own) topics[topic] = (topics[topic] ?? 0) + behind;
      const replicas = (await log.members(groupOf(service))).length;
      const [lag, busy] = [sum(own, ({ behind }) => behind), own.some(({ busy }) => busy)];
      return { service, replicas, lag, busy, topics, halted: haltedIn(own) };
    }),
  );
}

export async function readHalted({ log }: LogAccess): Promise<Halted[]> {
  return haltedIn(await readLag(log, READ_TOPICS));
}

export function describeHalted({ service, partition, reason }: Halted): string {
  return `${service} partition ${partition} has halted: ${reason}`;
}

/** A processor gives the same reason on each of its inboxes. */
function haltedIn(lags: readonly Lag[]): Halted[] {
  const all = lags.flatMap(({ service, partition, halted: reason }) => (reason ? { service, partition, reason } : []));
  return [...new Map(all.map((halted) => [describeHalted(halted), halted])).values()];
}

/** Says what each service has still to do, and which of them nothing is running. */
export async function describeWait({ log }: LogAccess, unfinished: readonly Lag[]): Promise<string[]> {
  const lines = Array.from(
    groupBy(unfinished, ({ service }) => service),
    async ([service, own]) => {
      const unread = Array.from(
        groupBy(
          own.filter(({ behind }) => behind > 0),
          ({ topic }) => topic,
        ),
        ([topic, lags]) => `${sum(lags, ({ behind }) => behind)} unread in ${topic}`,
      );
      const reasons = [
        ...((await isRunning({ log }, service)) ? [] : ['not running']),
        ...haltedIn(own).map(({ partition }) => `partition ${partition} has halted`),
        ...unread,
        ...(own.some(({ busy }) => busy) ? ['timers are due, such as a sweep or a short order line'] : []),
      ];
      return `${service} (${reasons.join('; ')})`;
    },
  );
  return Promise.all(lines);
}

/** Returns once all input that is in the log now has had all of its effects. */
export async function waitUntilCaughtUp(
  source: LogAccess,
  timeoutMs: number,
  onWaiting?: (unfinished: readonly Lag[]) => void,
): Promise<void> {
  const timeout = new AbortController();
  const cancel = source.clock.schedule(() => timeout.abort(), timeoutMs, 'poll');
  const started = source.clock.elapsed();
  let unfinished: readonly Lag[] = [];
  try {
    await catchUp(source, await topicsInUse(source), timeout.signal, (lags) => {
      unfinished = lags;
      onWaiting?.(lags);
      if (source.clock.elapsed() - started >= HALTED_TIMEOUT_MS && haltedIn(lags).length > 0) timeout.abort();
    });
  } catch (error) {
    if (!timeout.signal.aborted) throw error;
    const halted = haltedIn(unfinished);
    if (halted.length > 0) throw unavailable(halted.map(describeHalted).join('\n'));
    const services = [...new Set(unfinished.map(({ service }) => service))].join(', ');
    throw unavailable(
      `still waiting for ${services} after ${timeoutMs / 1000} s; "stockline status" shows what is running`,
    );
  } finally {
    cancel();
  }
}

/** A deployment may do without these, so what others send them is not waited for unless they have ever run. */
const OPTIONAL_SERVICES = ['changelog', 'channels', 'mailer'];

export async function topicsInUse({ log }: LogAccess): Promise<TopicBase[]> {
  const unused = new Set<TopicBase>();
  for (const service of OPTIONAL_SERVICES) {
    const own = [...PACKED_OUTPUTS, ...INBOXES].filter(({ reader }) => reader === service);
    const offsets = await log.committedOffsets(
      groupOf(service),
      own.map(({ name }) => ({ topic: name, partition: 0 })),
    );
    if (offsets.some(Boolean) || (await isRunning({ log }, service))) continue;
    for (const topic of own) unused.add(topic);
  }
  return READ_TOPICS.filter((topic) => !unused.has(topic));
}
