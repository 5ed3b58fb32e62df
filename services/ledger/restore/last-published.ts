import type { Settings } from '../../../domain/settings';
import type { Destination } from '../../../runtime/backup/relocation';
import { quantityOf } from '../../../runtime/codec/quantity';
import { hasCode } from '../../../runtime/errors';
import { readAll } from '../../../runtime/log/read';
import { openScratch } from '../../../runtime/store/scratch';
import { availability } from '../../../schemas/topics/outbound';

export type LastAvailability = Readonly<{ channel: string; version: number; available: number }>;

/** The last message for each SKU on the availability topics that a restore finds. A temporary file holds them. */
export class LastPublished {
  private readonly db = openScratch(
    'CREATE TABLE last (sku TEXT, channel TEXT, version, available, PRIMARY KEY (sku, channel)) WITHOUT ROWID',
  );
  private readonly save = this.db.prepare('REPLACE INTO last VALUES (?, ?, ?, ?)');
  private readonly remove = this.db.prepare<[string], LastAvailability>(
    'DELETE FROM last WHERE sku = ? RETURNING channel, version, available',
  );
  private readonly first = this.db.prepare<[], string>('SELECT sku FROM last LIMIT 1').pluck();
  private empty = true;

  static async read({ connection, settings, partitions }: Destination<Settings>): Promise<LastPublished> {
    const last = new LastPublished();
    for (const { name } of settings.channels) {
      const decoder = connection.wire.decoder(availability(name));
      for (let partition = 0; partition < partitions; partition++) {
        for await (const { records } of readAll(connection, availability(name).name, partition)) {
          await decoder.prepare(records);
          for (const record of records) {
            try {
              const { sku, version, available, exact } = decoder.decode(record);
              last.save.run(sku, name, version, quantityOf(available, exact));
              last.empty = false;
            } catch (error) {
              // A record whose schema was lost with the registry tells us nothing, so its SKU starts a new run.
              if (!hasCode(error, 'bad_record')) throw error;
            }
          }
        }
      }
    }
    return last;
  }

  take(sku: string): LastAvailability[] {
    return this.empty ? [] : this.remove.all(sku);
  }

  /** A SKU whose messages have not been taken. */
  anyLeft(): string | undefined {
    return this.first.get();
  }

  close(): void {
    this.db.close();
  }
}
