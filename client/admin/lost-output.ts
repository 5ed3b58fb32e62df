/**
 * An output topic that is deleted and created again harms no service's state, so no processor halts for it. To show the
 * loss, the published settings hold each such topic's id, and `apply` writes a dead letter for one that has changed.
 */
import type { Log, LogAccess } from '../../runtime/log/log';
import { Records } from '../../runtime/log/record-batch';
import type { Published, TopicIds } from '../../runtime/settings/published-settings';
import { addDeadLetter } from '../../runtime/stages/dead-letter';
import { LOSS_CAUSES } from '../../runtime/stages/halt';
import { deadLettersTopic } from '../../runtime/topic';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { availability, orderOutcomes } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import { auctionSettlements } from '../../schemas/topics/settlement';

export type Output = Readonly<{ topic: string; writer: string; wayOut: string }>;

export function outputsOf(channels: readonly string[]): Output[] {
  const checkRefunds = 'check that every rejected order line has been refunded';
  return [
    { topic: ledgerChanges.name, writer: 'ledger', wayOut: 'restore a backup to get its history back' },
    ...channels.map((channel) => ({
      topic: availability(channel).name,
      writer: 'ledger',
      wayOut: `run "stockline republish --all --channel ${channel} --reason TEXT"`,
    })),
    { topic: orderOutcomes.name, writer: 'orders', wayOut: checkRefunds },
    { topic: orderRejections.name, writer: 'orders', wayOut: checkRefunds },
    { topic: auctionSettlements.name, writer: 'auctions', wayOut: '"stockline settlements" lists the closed lots' },
  ];
}

export async function readOutputIds(log: Log, channels: readonly string[]): Promise<TopicIds> {
  const found = await log.describe(outputsOf(channels).map(({ topic }) => topic));
  return Object.fromEntries([...found].map(([topic, { id }]) => [topic, id]));
}

/** The output topics that are missing, or are not the ones that the settings were published with. */
export async function findLostOutput(log: Log, published: Published, channels: readonly string[]): Promise<Output[]> {
  const [before, now] = [published.topicIds ?? {}, await readOutputIds(log, channels)];
  return outputsOf(channels).filter(({ topic }) => topic in before && before[topic] !== now[topic]);
}

export function describeLostOutput({ topic, wayOut }: Output): string {
  return `${LOSS_CAUSES.lostOutput}: ${topic} was deleted, with its records; ${wayOut}`;
}

export async function recordLostOutput({ log, clock }: LogAccess, lost: Output): Promise<void> {
  const records = new Records();
  const standIn = { key: null, value: Buffer.from(JSON.stringify({ foundAt: clock.now() })), headers: [] };
  addDeadLetter(records, { topic: lost.topic, partition: 0, offset: 0 }, standIn, describeLostOutput(lost));
  await log.append([{ topic: deadLettersTopic.name, partition: 0, records }]);
}
