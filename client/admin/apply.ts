import { parseSettings, type Settings } from '../../domain/settings';
import { FINISH_UPGRADE, FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { misconfigured } from '../../runtime/errors';
import type { Log, TopicInfo } from '../../runtime/log/log';
import { eachPartition } from '../../runtime/log/partitions';
import type { Connection } from '../../runtime/service';
import {
  publishRestoring,
  publishSettings,
  readPublished,
  refuseHalfRestored,
} from '../../runtime/settings/published-settings';
import { announceSettings } from '../../runtime/stages/post';
import { fitsDeployment, partitionCount, type TopicBase } from '../../runtime/topic';
import { ledgerLive } from '../../schemas/messages/ledger';
import { allTopics, INBOUND, outboundTopics } from '../../schemas/topics';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { recordAction } from '../actions/actions';
import { describeLostOutput, findLostOutput, readOutputIds, recordLostOutput } from './lost-output';
import type { Signature } from './operator';
import { olderReplicas, retryHeldInput } from './upgrade';

const DEFAULT_PARTITIONS = 12;

export type ApplyOptions = Partial<Signature> &
  Readonly<{
    /** Null keeps the deployment's count, and gives a new one the default. */
    partitions?: number | null;
    dryRun?: boolean;
    /** The checksum of a backup that is about to be restored. No service starts until that is done. */
    restoring?: string;
  }>;

/**
 * Makes the topics, schemas and published settings right, and returns a sentence for each change. Null settings keep
 * the published ones. The settings go last, so no service hears of a channel whose topic is not ready.
 */
export async function apply(
  connection: Pick<Connection, 'log' | 'wire' | 'clock'>,
  wanted: Settings | null,
  { partitions: requested = null, dryRun = false, restoring, by, reason }: ApplyOptions = {},
): Promise<string[]> {
  const { log, wire } = connection;
  const published = await readPublished(connection);
  refuseHalfRestored(published);
  if (!wanted && !published && (await hasLedgerEntries(log)))
    throw misconfigured(
      'the published settings have been lost, and the defaults would drop every channel; apply the settings file with --config',
    );
  const settings = wanted ?? parseSettings(published?.settings);
  for (const { name, connector } of settings.channels) {
    if (connector) (await import('../../connectors/marketplaces.js')).checkConnector(name, connector);
  }
  const channels = settings.channels.map(({ name }) => name);
  const topics = allTopics(channels);
  const edits = published ? differences('', parseSettings(published.settings).file, settings.file) : [];
  const older = published && !restoring ? await olderReplicas(log, published) : [];
  if (older.length > 0 && edits.length > 0)
    throw misconfigured(
      `older replicas of ${older.join(', ')} could not read these settings; leave them as they are until you ${FINISH_UPGRADE}`,
    );

  const existing = await log.describe(topics.map(({ name }) => name));
  const fixed = published?.partitions ?? existing.get(ledgerLive.name)?.partitions;
  const partitions = requested ?? fixed ?? DEFAULT_PARTITIONS;
  if (partitions !== (fixed ?? partitions)) {
    throw misconfigured(
      `this deployment has ${fixed} partitions and cannot change to ${partitions}, because each SKU's state lives ` +
        `in one of them; unset STOCKLINE_PARTITIONS, or set it to ${fixed}, or see "stockline restore --help"`,
    );
  }
  checkPartitions(topics, existing, partitions);

  const specs = topics.map((topic) => ({ ...topic, partitions: partitionCount(topic, partitions) }));
  const changes = [
    ...(await log.ensureTopics(specs, { dryRun })),
    ...(await wire.register([...INBOUND, ...outboundTopics(channels)], { dryRun })),
  ];
  if (restoring) {
    await publishRestoring(connection, { partitions, settings: settings.file, restoring });
    return changes;
  }
  if (older.length > 0)
    return [...changes, `Keep the format level for ${older.join(', ')}. To raise it, ${FINISH_UPGRADE}.`];
  const raising = published !== null && published.formatLevel < FORMAT_LEVEL;
  const lost = published ? await findLostOutput(log, published, channels) : [];
  const sameSettings = JSON.stringify(published?.settings) === JSON.stringify(settings.file);
  if (sameSettings && !raising && lost.length === 0) return changes;
  changes.push(...lost.map((output) => `Write a dead letter for ${describeLostOutput(output)}.`));
  if (!dryRun) {
    if (edits.length > 0)
      await recordAction(connection, { action: 'apply', subject: 'settings', detail: edits.join(' '), by, reason });
    for (const output of lost) await recordLostOutput(connection, output);
    const topicIds = await readOutputIds(log, channels);
    const { version } = await publishSettings(connection, partitions, settings.file, FORMAT_LEVEL, topicIds);
    await announceSettings(log, ledgerLive, version);
  }
  if (raising)
    changes.push(`Raise the format level to ${FORMAT_LEVEL}.`, ...(await retryHeldInput(connection, dryRun)));
  return [...changes, ...edits, `Publish the settings, with the channels ${channels.join(', ')}.`];
}

async function hasLedgerEntries(log: Log): Promise<boolean> {
  const { name } = ledgerChanges;
  const info = (await log.describe([name])).get(name);
  return info !== undefined && (await log.bounds(eachPartition(name, info.partitions))).some(({ end }) => end > 0);
}

function checkPartitions(topics: readonly TopicBase[], existing: Map<string, TopicInfo>, partitions: number): void {
  const problems = topics.flatMap((topic) => {
    const found = existing.get(topic.name)?.partitions;
    if (found === undefined || fitsDeployment(topic, found, partitions)) return [];
    return [`${topic.name} has ${found} partitions, and needs ${partitionCount(topic, partitions)}`];
  });
  if (problems.length === 0) return;
  const advice = 'Delete those that hold nothing of value, or start afresh under another STOCKLINE_PREFIX';
  throw misconfigured(`some topics do not fit:\n  ${problems.join('\n  ')}\n${advice}`);
}

function differences(path: string, before: unknown, after: unknown): string[] {
  const [old, fresh] = [sectionOf(before), sectionOf(after)];
  if (old && fresh) {
    const names = [...new Set([...old.keys(), ...fresh.keys()])];
    return names.flatMap((name) => differences(path ? `${path}.${name}` : name, old.get(name), fresh.get(name)));
  }
  const [from, to] = [JSON.stringify(before), JSON.stringify(after)];
  if (from === to) return [];
  if (after === undefined) return [`Remove ${path}.`];
  return [before === undefined ? `Add ${path}: ${to}.` : `Change ${path} from ${from} to ${to}.`];
}

function sectionOf(value: unknown): Map<string, unknown> | null {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? new Map(Object.entries(value)) : null;
}
