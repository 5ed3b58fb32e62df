import type { Settings } from '../../../domain/settings';
import type { Destination } from '../../../runtime/backup/relocation';
import { hasCode } from '../../../runtime/errors';
import { readAll } from '../../../runtime/log/read';
import { openScratch } from '../../../runtime/store/scratch';
import { availability } from '../../../schemas/topics/outbound';

export type Figure = Readonly<{ channel: string; version: number; available: number }>;

/** The last message for each SKU on the availability topics that a restore finds. A temporary file holds them. */
export class LastFigures {
  private readonly db = openScratch(
    'CREATE TABLE figures (sku TEXT, channel TEXT, version, available, PRIMARY KEY (sku, channel)) WITHOUT ROWID',
  );
  private readonly save = this.db.prepare('REPLACE INTO figures VALUES (?, ?, ?, ?)');
  private readonly remove = this.db.prepare<[string], Figure>(
    'DELETE FROM figures WHERE sku = ? RETURNING channel, version, available',
  );
  private readonly first = this.db.prepare<[], string>('SELECT sku FROM figures LIMIT 1').pluck();
  private empty = true;

  static async read({ connection, settings, partitions }: Destination<Settings>): Promise<LastFigures> {
    const figures = new LastFigures();
    for (const { name } of settings.channels) {
      const decoder = connection.wire.decoder(availability(name));
      for (let partition = 0; partition < partitions; partition++) {
        for await (const { records } of readAll(connection, availability(name).name, partition)) {
          await decoder.prepare(records);
          for (const record of records) {
            try {
              const { sku, version, available } = decoder.decode(record);
              figures.save.run(sku, name, version, available);
              figures.empty = false;
            } catch (error) {
              // A record whose schema was lost with the registry tells us nothing, so its SKU starts a new run.
              if (!hasCode(error, 'bad_record')) throw error;
            }
          }
        }
      }
    }
    return figures;
  }

  take(sku: string): Figure[] {
    return this.empty ? [] : this.remove.all(sku);
  }

  /** A SKU whose figures have not been taken. */
  anyLeft(): string | undefined {
    return this.first.get();
  }

  close(): void {
    this.db.close();
  }
}
