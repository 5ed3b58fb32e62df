import { FINISH_UPGRADE, FORMAT_LEVEL, readableLevel } from '../codec/format-level';
import { misconfigured } from '../errors';
import type { LogAccess } from '../log/log';
import { readAll } from '../log/read';
import { type LogRecord, Records } from '../log/record-batch';
import { missingTopic, settingsTopic } from '../topic';

export const SETTINGS_PARTITION = { topic: settingsTopic.name, partition: 0 };

/** A pause ends by itself after this long, so a backup that dies holds nothing up. */
export const MAX_PAUSE_MS = 5000;

export type TopicIds = Readonly<Record<string, string>>;

/** What `apply` last published. `version` rises with each publication, from 1. */
export type Published = Readonly<{
  version: number;
  formatLevel: number;
  partitions: number;
  settings: unknown;
  /** The output topics' ids, so that one which is created again shows. Format level 1 has none. */
  topicIds?: TopicIds;
  /** The checksum of a backup that has been restored only in part. */
  restoring?: string;
}>;
export type Pause = Readonly<{ version: number; pausedUntil: number }>;

/** Null until `apply` has run. */
export async function readPublished(source: LogAccess): Promise<Published | null> {
  if (!(await source.log.describe([SETTINGS_PARTITION.topic])).has(SETTINGS_PARTITION.topic)) return null;
  let published: Published | null = null;
  for await (const { records } of readAll(source, SETTINGS_PARTITION.topic, 0)) {
    for (const notice of records.map(readNotice)) if (!('pausedUntil' in notice)) published = notice;
  }
  return published;
}

export async function requirePublished(source: LogAccess): Promise<Published> {
  const published = await readPublished(source);
  if (!published) throw missingTopic(SETTINGS_PARTITION.topic);
  refuseHalfRestored(published);
  return published;
}

/** For a command that only a higher format level can store. */
export async function requireFormatLevel(source: LogAccess, level: number): Promise<void> {
  if ((await requirePublished(source)).formatLevel >= level) return;
  throw misconfigured(`this needs format level ${level}; ${FINISH_UPGRADE}`);
}

export function refuseHalfRestored(published: Published | null): void {
  if (!published?.restoring) return;
  const advice = 'wait for "stockline restore" to end, or run it again with the same file';
  throw misconfigured(`this deployment is only partly restored; ${advice}`);
}

export async function publishSettings(
  source: LogAccess,
  partitions: number,
  settings: unknown,
  formatLevel = FORMAT_LEVEL,
  topicIds?: TopicIds,
): Promise<Published> {
  await append(source, formatLevel, { partitions, settings, topicIds });
  return requirePublished(source);
}

/** Keeps services from starting until the settings are next published. */
export function publishRestoring(
  source: LogAccess,
  published: Required<Omit<Published, 'version' | 'formatLevel' | 'topicIds'>>,
): Promise<void> {
  return append(source, FORMAT_LEVEL, published);
}

/** Asks relays and timers to wait, so that the messages in flight drain. A time in the past ends the pause. */
export function publishPause(source: LogAccess, pausedUntil: number): Promise<void> {
  return append(source, 1, { pausedUntil });
}

/** The settings' format is the deployment's format level, so a release that is too old for it stops, and says why. */
function append({ log }: LogAccess, format: number, notice: object): Promise<void> {
  const value = Buffer.from(JSON.stringify({ format, ...notice }));
  return log.append([{ ...SETTINGS_PARTITION, records: new Records().add(null, value) }]);
}

export function readNotice(record: LogRecord): Published | Pause {
  const { format, ...notice } = JSON.parse(String(record.value));
  return { ...notice, formatLevel: readableLevel(format, 'this deployment'), version: record.offset + 1 };
}
