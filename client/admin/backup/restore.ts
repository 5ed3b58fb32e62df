import { connectorName } from '../../../connectors/kit/state';
import type { Service } from '../../../domain/service';
import { parseSettings, type Settings } from '../../../domain/settings';
import { FileReader } from '../../../runtime/backup/file';
import type { BackupReader, Label } from '../../../runtime/backup/frames';
import { restoreValues } from '../../../runtime/backup/public-topics';
import { restoreRows } from '../../../runtime/backup/restore-rows';
import { type Stateful, statefulOf } from '../../../runtime/backup/save-rows';
import { restorePacks, restoreRecords } from '../../../runtime/backup/topics';
import { FORMAT_LEVEL } from '../../../runtime/codec/format-level';
import { misconfigured } from '../../../runtime/errors';
import { rangesOf } from '../../../runtime/log/ranges';
import { progressTable } from '../../../runtime/processor/bookkeeping';
import type { Connection } from '../../../runtime/service';
import { publishSettings, readPublished } from '../../../runtime/settings/published-settings';
import { announceSettings } from '../../../runtime/stages/post';
import { groupOf, journalTopic } from '../../../runtime/topic';
import { formatTime } from '../../../runtime/wire/time';
import { ledgerLive } from '../../../schemas/messages/ledger';
import { mailerOutbox } from '../../../schemas/messages/mailer';
import { ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { availability, notifications } from '../../../schemas/topics/outbound';
import { apply } from '../apply';
import { readOutputIds } from '../lost-output';
import { restoreOutcomes } from './connectors';
import { COPIED_OUTPUT, COPIED_RECORDS, type Manifest, type Summary } from './manifest';
import { forgetRecreatedOutput, rewindInput } from './rewind';

/** `replayed` counts the input records that came after the backup, and that the log still has. */
export type Restored = Summary & Readonly<{ replayed: number }>;

/** Fills a deployment that has no state. With no `partitions` it keeps the deployment's count, or else the backup's. */
export async function restore(
  connection: Connection,
  services: readonly Service[],
  path: string,
  partitions: number | null,
): Promise<Restored> {
  const file = new FileReader<Label>(path);
  try {
    const stateful = statefulOf(services);
    const { takenAt, input, output = [], connectors = {}, ...manifest } = manifestOf(file, stateful);
    const settings = await withLaterChannels(connection, parseSettings(manifest.settings));
    await refuseRunning(connection, [
      ...services.map(({ name }) => name),
      ...settings.channels.map(({ name }) => connectorName(name)),
    ]);
    const count = await begin(
      connection,
      stateful,
      file.checksum,
      { ...manifest, settings: settings.file },
      partitions,
    );

    // Opening the writer ends any transaction that an interrupted run left open.
    const writer = await connection.log.openWriter(groupOf('restore'));
    const target = { connection, settings, partitions: count, takenAt, output, writer };
    for (const service of stateful) await restoreRows(file, service, target);
    await restorePacks(file, ledgerChanges, ({ sku }) => sku, target);
    await restorePacks(file, mailerOutbox, ({ id }) => id, target);
    for (const { name } of COPIED_RECORDS) await restoreRecords(file, name, connection);
    for (const topic of [...COPIED_OUTPUT, notifications]) await restoreValues(file, topic, target);
    await restoreOutcomes(file, connectors, target);
    await forgetRecreatedOutput(connection, settings);
    const replayed = await rewindInput(connection, input);

    // This gives `status --wait` something to wait for until the ledger has started to publish availability.
    await announceSettings(connection.log, ledgerLive, 0);
    const channels = settings.channels.map(({ name }) => name);
    await publishSettings(
      connection,
      count,
      settings.file,
      FORMAT_LEVEL,
      await readOutputIds(connection.log, channels),
    );
    return { takenAt: formatTime(takenAt), partitions: count, replayed };
  } finally {
    file.close();
  }
}

/**
 * A channel that was added after the backup has listings, and a topic whose versions and deltas must carry on. Its own
 * settings may not fit the backup's, so it is paused until the operator applies them.
 */
async function withLaterChannels(connection: Connection, backedUp: Settings): Promise<Settings> {
  const published = await readPublished(connection);
  const channels = { ...backedUp.file.channels };
  for (const { name } of published ? parseSettings(published.settings).channels : []) {
    if (backedUp.channelsByName.has(name)) continue;
    const ranges = await rangesOf(connection, [availability(name).name]);
    if (ranges.some(({ end }) => end > 0)) Object.assign(channels, { [name]: { paused: true } });
  }
  return parseSettings({ ...backedUp.file, channels });
}

function manifestOf(file: BackupReader, services: readonly Stateful<Settings>[]): Manifest {
  let manifest: Manifest | undefined;
  for (const { label } of file.frames()) {
    if (label.kind === 'manifest') manifest = label.manifest as Manifest;
    if (label.kind !== 'rows' || label.table === progressTable.name) continue;
    const tables = services.find(({ name }) => name === label.service)?.processor.tables;
    if (tables?.some(({ name }) => name === label.table)) continue;
    const problem = `this release has no table called ${label.table} in ${label.service}; upgrade Stockline`;
    throw misconfigured(problem);
  }
  if (!manifest) throw misconfigured('the backup has no manifest');
  return manifest;
}

async function refuseRunning({ log }: Connection, names: readonly string[]): Promise<void> {
  const members = await Promise.all(names.map((name) => log.members(groupOf(name))));
  const running = names.filter((_, index) => members[index]?.length);
  if (running.length === 0) return;
  throw misconfigured(`stop every service and connector before a restore; running now: ${running.join(', ')}`);
}

/** Makes the topics and marks the deployment as partly restored, or finds that mark. Returns the partition count. */
async function begin(
  connection: Connection,
  services: readonly Stateful<Settings>[],
  checksum: string,
  manifest: Pick<Manifest, 'partitions' | 'settings'>,
  requested: number | null,
): Promise<number> {
  const published = await readPublished(connection);
  if (published?.restoring === checksum && (requested ?? published.partitions) === published.partitions) {
    return published.partitions;
  }
  const elsewhere = 'restore under another STOCKLINE_PREFIX, or into another STOCKLINE_DATA_DIR for the embedded log';
  if (published?.restoring) {
    const problem = `an interrupted restore into ${published.partitions} partitions needs the same file and count to go on`;
    throw misconfigured(`${problem}; otherwise ${elsewhere}`);
  }
  const stateTopics = [...services.map(({ name }) => journalTopic(name, 'fixed').name), ledgerChanges.name];
  const used = new Set((await rangesOf(connection, stateTopics)).flatMap(({ topic, end }) => (end > 0 ? [topic] : [])));
  if (used.size > 0) {
    const problem = `this deployment already has state, in ${[...used].join(', ')}`;
    throw misconfigured(`${problem}; ${elsewhere}`);
  }
  const existing =
    published?.partitions ?? (await connection.log.describe([ledgerLive.name])).get(ledgerLive.name)?.partitions;
  const partitions = requested ?? existing ?? manifest.partitions;
  await apply(connection, parseSettings(manifest.settings), { partitions, restoring: checksum });
  return partitions;
}
