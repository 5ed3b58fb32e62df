import {
  addStateRecord,
  lostProgress,
  PROGRESS_KEY,
  readState,
  type TopicProgress,
} from '../../../connectors/kit/progress';
import type { Settings } from '../../../domain/settings';
import type { BackupReader, BackupWriter } from '../../../runtime/backup/frames';
import { restoreValues, saveValues } from '../../../runtime/backup/public-topics';
import type { Target } from '../../../runtime/backup/restore-rows';
import { restoreRecords, saveRecords } from '../../../runtime/backup/topics';
import { rangesOf } from '../../../runtime/log/ranges';
import { Records } from '../../../runtime/log/record-batch';
import type { Connection } from '../../../runtime/service';
import { connectorState } from '../../../schemas/topics/connector-state';
import { orderOutcomes } from '../../../schemas/topics/outbound';
import type { Cut } from './cut';

// A connector owes the outcomes in its rows, and those that it has yet to read. Its offsets mean nothing in a new topic,
// so a restore first writes the outcomes that connectors had read, moves their offsets there, and then writes the rest.

/** How far each channel's connector had read the outcomes. A channel that has had no connector is left out. */
export type OutcomeProgress = Record<string, TopicProgress>;

export async function saveConnectors(file: BackupWriter, connection: Connection, cut: Cut): Promise<OutcomeProgress> {
  const [outcomes] = cut.rangesOf(orderOutcomes);
  const progress: OutcomeProgress = {};
  for (const { name } of cut.settings.channels) {
    for (const range of cut.rangesOf(connectorState(name))) {
      const saved = (await readState(connection, range))[orderOutcomes.name];
      if (saved) progress[name] = saved.topicId === outcomes?.topicId ? saved : lostProgress();
      await saveRecords(file, connection, range, ({ key }) => String(key) !== PROGRESS_KEY);
    }
  }
  return progress;
}

export function saveOutcomes(
  file: BackupWriter,
  connection: Connection,
  cut: Cut,
  progress: OutcomeProgress,
): Promise<void> {
  return saveValues(file, connection, orderOutcomes, cut.rangesOf(orderOutcomes), ({ value, record, range }) => {
    const channel = cut.settings.channelsByName.get(value.channel)?.name ?? '';
    return record.offset < (progress[channel]?.offsets?.[range.partition] ?? 0) ? 'read' : 'unread';
  });
}

export async function restoreOutcomes(
  file: BackupReader,
  saved: OutcomeProgress,
  target: Target<Settings>,
): Promise<void> {
  const copied = await restoreValues(file, orderOutcomes, target, async () => {
    const ranges = await rangesOf(target.connection, [orderOutcomes.name]);
    const ends = { topicId: ranges[0]?.topicId ?? '', offsets: ranges.map(({ end }) => end) };
    await restoreConnectors(file, saved, target, ends);
  });
  if (!copied) await restoreConnectors(file, saved, target, null);
}

/** `readTo` is where the outcomes that had been read end in a new topic, and null if the old topic is still there. */
async function restoreConnectors(
  file: BackupReader,
  saved: OutcomeProgress,
  { connection, settings, writer }: Target<Settings>,
  readTo: TopicProgress | null,
): Promise<void> {
  for (const { name } of settings.channels) {
    for (const range of await rangesOf(connection, [connectorState(name).name])) {
      const found = (await readState(connection, range))[orderOutcomes.name];
      // State that has outlived the damage is newer than the backup's.
      const survived = found?.offsets.some((offset) => offset > 0);
      const progress = survived ? found : Object.hasOwn(saved, name) && saved[name];
      if (!progress) continue;
      if (!survived) await restoreRecords(file, range.topic, connection);
      // With no progress in the other topics, the connector reads them from their start.
      const outcomes = progress.topicId === lostProgress().topicId ? progress : (readTo ?? progress);
      const records = new Records();
      addStateRecord(records, PROGRESS_KEY, Buffer.from(JSON.stringify({ [orderOutcomes.name]: outcomes })));
      await writer.commit([{ topic: range.topic, partition: 0, records }]);
    }
  }
}
