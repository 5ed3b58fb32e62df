import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Service } from '../../../domain/service';
import type { Settings } from '../../../domain/settings';
import { checkReplaceable, FileWriter } from '../../../runtime/backup/file';
import type { BackupWriter, Label } from '../../../runtime/backup/frames';
import { saveValues } from '../../../runtime/backup/public-topics';
import { type Stateful, saveRows, statefulOf } from '../../../runtime/backup/save-rows';
import { savePacks, saveRecords } from '../../../runtime/backup/topics';
import { hasCode } from '../../../runtime/errors';
import type { Connection } from '../../../runtime/service';
import { requirePublished } from '../../../runtime/settings/published-settings';
import { closedTopic, journalTopic } from '../../../runtime/topic';
import { formatTime } from '../../../runtime/wire/time';
import { ledgerChanges } from '../../../schemas/topics/ledger-entry';
import { orderOutcomes } from '../../../schemas/topics/outbound';
import { saveConnectors, saveOutcomes } from './connectors';
import { type Cut, takeCut } from './cut';
import { saveMail } from './mail';
import { COPIED_OUTPUT, COPIED_RECORDS, type Manifest, type Summary } from './manifest';

const ATTEMPTS = 3;

/** Writes the ledger and all state, as they were at one moment, to a file. `timeoutMs` bounds the wait for that moment. */
export async function backup(
  connection: Connection,
  services: readonly Service[],
  path: string,
  timeoutMs: number,
): Promise<Summary & Readonly<{ bytes: number }>> {
  await requirePublished(connection);
  checkReplaceable(path);
  const stateful = statefulOf(services);
  for (let attempt = 1; ; attempt++) {
    const file = new FileWriter<Label>(path);
    // The system's temporary directory is often memory, and a partition's rows may not fit there.
    const scratch = mkdtempSync(`${path}.scratch-`);
    try {
      const cut = await takeCut(connection, stateful, connection.clock.elapsed() + timeoutMs);
      await save(file, connection, stateful, cut, join(scratch, 'rows.sqlite'));
      file.finish();
      const { takenAt, partitions } = cut.manifest;
      return { takenAt: formatTime(takenAt), partitions, bytes: file.bytes };
    } catch (error) {
      // The cut is of no use if a journal has since been trimmed past it, or shows that it was not at rest.
      if (attempt === ATTEMPTS || !hasCode(error, 'out_of_range')) throw error;
    } finally {
      file.close();
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}

async function save(
  file: BackupWriter,
  connection: Connection,
  services: readonly Stateful<Settings>[],
  cut: Cut,
  scratchPath: string,
): Promise<void> {
  const { manifest, rangesOf } = cut;
  // Connectors' state and the journals go first, because they can be compacted or trimmed in the meantime.
  const connectors = await saveConnectors(file, connection, cut);
  for (const service of services) {
    for (const journal of rangesOf(journalTopic(service.name, 'fixed'))) {
      const closed = rangesOf(closedTopic(service.name))[journal.partition];
      await saveRows(file, connection, service, journal, { closed, scratchPath, now: manifest.takenAt });
    }
  }
  for (const range of rangesOf(ledgerChanges)) await savePacks(file, connection, range);
  for (const range of COPIED_RECORDS.flatMap(rangesOf)) await saveRecords(file, connection, range);
  for (const topic of COPIED_OUTPUT) await saveValues(file, connection, topic, rangesOf(topic));
  await saveOutcomes(file, connection, cut, connectors);
  await saveMail(file, connection, cut);
  const whole: Manifest = { ...manifest, connectors, output: rangesOf(orderOutcomes) };
  file.add({ kind: 'manifest', manifest: whole }, Buffer.alloc(0));
}
