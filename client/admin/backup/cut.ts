import { parseSettings, type Settings } from '../../../domain/settings';
import type { Stateful } from '../../../runtime/backup/save-rows';
import { unavailable } from '../../../runtime/errors';
import { type Range, rangesOf } from '../../../runtime/log/ranges';
import { readRange } from '../../../runtime/log/read';
import type { Connection } from '../../../runtime/service';
import { MAX_PAUSE_MS, publishPause, requirePublished } from '../../../runtime/settings/published-settings';
import { readLag } from '../../../runtime/stages/catch-up';
import { sleep } from '../../../runtime/time/clock';
import { journalTopic, type TopicBase } from '../../../runtime/topic';
import { CLOSED_TOPICS, INBOUND, INBOXES, PACKED_OUTPUTS } from '../../../schemas/topics';
import { connectorState } from '../../../schemas/topics/connector-state';
import { alerts, notifications, orderOutcomes } from '../../../schemas/topics/outbound';
import { orderRejections } from '../../../schemas/topics/rejections';
import { auctionSettlements } from '../../../schemas/topics/settlement';
import { topicsInUse, waitUntilCaughtUp } from '../status';
import { COPIED_RECORDS, type InputPosition, type Manifest } from './manifest';

/** Long enough for every process to hear of the pause, and to store its offsets. */
const QUIET_MS = 150;
const BETWEEN_PAUSES_MS = 2 * MAX_PAUSE_MS;

/** One moment of the whole deployment, at which no message was on its way from one service to another. */
export type Cut = Readonly<{
  manifest: Manifest;
  settings: Settings;
  rangesOf(topic: TopicBase): Range[];
}>;

/**
 * Waits for the input that is in the log now, and then pauses relays and timers until the inboxes have drained. The
 * pause only makes a quiet moment likely. What proves one is that every inbox was read while no topic moved.
 */
export async function takeCut(
  connection: Connection,
  services: readonly Stateful<Settings>[],
  deadline: number,
): Promise<Cut> {
  const { clock } = connection;
  for (;;) {
    await waitUntilCaughtUp(connection, Math.ceil((deadline - clock.elapsed()) / 1000) * 1000);
    await publishPause(connection, clock.now() + MAX_PAUSE_MS);
    try {
      for (const until = clock.elapsed() + MAX_PAUSE_MS; clock.elapsed() < until; ) {
        const cut = await cutIfQuiet(connection, services);
        if (cut) return cut;
      }
    } finally {
      await publishPause(connection, 0);
    }
    if (clock.elapsed() + BETWEEN_PAUSES_MS >= deadline) {
      const advice = '"stockline status" shows which are behind';
      throw unavailable(`the services never came to rest, so there is no backup; ${advice}`);
    }
    await sleep(clock, BETWEEN_PAUSES_MS);
  }
}

async function cutIfQuiet(connection: Connection, services: readonly Stateful<Settings>[]): Promise<Cut | null> {
  const { log, clock } = connection;
  const inboxes = (await topicsInUse(connection)).filter((topic) => INBOXES.some(({ name }) => name === topic.name));
  const committed = [
    ...services.map(({ name }) => journalTopic(name, 'fixed')),
    ...CLOSED_TOPICS,
    ...PACKED_OUTPUTS,
    orderOutcomes,
    orderRejections,
    auctionSettlements,
  ];
  const watched = [...committed, ...inboxes, notifications, ...COPIED_RECORDS].map(({ name }) => name);
  const before = await rangesOf(connection, watched);
  await sleep(clock, QUIET_MS);
  if ((await readLag(log, inboxes)).some(({ behind }) => behind > 0)) return null;
  // A transaction that is open may have reached only some of its topics. Its end will move them.
  const transactional = before.filter(({ topic }) => committed.some(({ name }) => name === topic));
  await Promise.all(transactional.map((range) => awaitTransactions(connection, range)));
  const { partitions, settings } = await requirePublished(connection);
  const manifest = { takenAt: clock.now(), partitions, settings, input: await inputPositions(connection) };
  const parsed = parseSettings(settings);
  // Connectors never pause. They cannot have read past this moment's outcomes, so any state of theirs will do.
  const unwatched = [alerts, ...parsed.channels.map(({ name }) => connectorState(name))].map(({ name }) => name);
  const others = await rangesOf(connection, unwatched);
  const after = await rangesOf(connection, watched);
  if (after.some(({ end }, index) => end !== before[index]?.end)) return null;
  const ranges = [...after, ...others];
  return { manifest, settings: parsed, rangesOf: ({ name }) => ranges.filter(({ topic }) => topic === name) };
}

async function awaitTransactions(connection: Connection, { start, end, ...at }: Range): Promise<void> {
  for await (const _page of readRange(connection, { ...at, offset: Math.max(start, end - 1) }, end));
}

async function inputPositions({ log }: Connection): Promise<InputPosition[]> {
  const known = await log.describe(INBOUND.map(({ name }) => name));
  return (await readLag(log, INBOUND)).map(({ topic, partition, end, behind }) => ({
    topic,
    partition,
    offset: end - behind,
    topicId: known.get(topic)?.id ?? '',
  }));
}
