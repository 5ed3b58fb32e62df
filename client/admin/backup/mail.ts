import type { BackupWriter } from '../../../runtime/backup/frames';
import { saveValues } from '../../../runtime/backup/public-topics';
import { savePacks } from '../../../runtime/backup/topics';
import type { Range } from '../../../runtime/log/ranges';
import type { Connection } from '../../../runtime/service';
import { readProgress } from '../../../runtime/stages/offset-copies';
import { mailerOutbox } from '../../../schemas/messages/mailer';
import { notifications, OUTBOUND_CONFIG } from '../../../schemas/topics/outbound';
import type { Cut } from './cut';

/** Saves the notifications, and only the mail that is still to be sent, so that a restore sends none again. */
export async function saveMail(file: BackupWriter, connection: Connection, cut: Cut): Promise<void> {
  const firstUnread = async (range: Range): Promise<number> =>
    Math.max(range.start, (await readProgress(connection, 'mailer', [range]))[0]?.offset ?? 0);
  for (const range of cut.rangesOf(mailerOutbox)) {
    await savePacks(file, connection, { ...range, start: await firstUnread(range) });
  }
  for (const range of cut.rangesOf(notifications)) {
    // Kafka deletes late. The mailer will read every one again, and may have forgotten that it mailed an expired one.
    const expiredAt = cut.manifest.takenAt - Number(OUTBOUND_CONFIG['retention.ms']);
    const unread = await firstUnread(range);
    await saveValues(file, connection, notifications, [range], ({ record }) =>
      record.timestamp < expiredAt && record.offset < unread ? null : 'read',
    );
  }
}
