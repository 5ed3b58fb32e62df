import type { Clock } from './clock';
import { StocklineError } from './errors';
import type { Log } from './log/log';
import { readRange } from './log/read';
import { type LogRecord, Records } from './log/record-batch';
import { missingTopic, settingsTopic } from './topic';

const FORMAT = 1;
const PARTITION = { topic: settingsTopic.name, partition: 0 };

/** What `apply` last published. `version` rises with each publication, from 1. */
export type Published = Readonly<{ version: number; partitions: number; settings: unknown }>;
type Source = Readonly<{ log: Log; clock: Clock }>;

/** Null until `apply` has run. */
export async function readPublished(source: Source): Promise<Published | null> {
  if (!(await source.log.describe([PARTITION.topic])).has(PARTITION.topic)) return null;
  const [bounds] = await source.log.bounds([PARTITION]);
  if (!bounds || bounds.end === bounds.start) return null;
  for await (const { records } of readRange(source, { ...PARTITION, offset: bounds.end - 1 }, bounds.end)) {
    if (records[0]) return decode(records[0]);
  }
  return null;
}

export async function requirePublished(source: Source): Promise<Published> {
  const published = await readPublished(source);
  if (!published) throw missingTopic(PARTITION.topic);
  return published;
}

export async function publishSettings(source: Source, partitions: number, settings: unknown): Promise<Published> {
  const value = Buffer.from(JSON.stringify({ format: FORMAT, partitions, settings }));
  await source.log.append([{ ...PARTITION, records: new Records().add(null, value) }]);
  return requirePublished(source);
}

function decode(record: LogRecord): Published {
  const { format, partitions, settings } = JSON.parse(String(record.value));
  if (format !== FORMAT) {
    throw new StocklineError('misconfigured', `the published settings have format ${format}; upgrade Stockline`);
  }
  return { version: record.offset + 1, partitions, settings };
}

/** The newest settings, kept up to date for every stage of a process. */
export class SettingsFeed<S> {
  version = 0;
  readonly partitions: number;
  current: S;
  private readonly listeners = new Set<() => void>();
  readonly close: () => void;

  private constructor(
    private readonly source: Source,
    private readonly parse: (settings: unknown) => S,
    first: Published,
    onFailure: (error: unknown) => void,
  ) {
    this.version = first.version;
    this.partitions = first.partitions;
    this.current = parse(first.settings);
    const cursor = source.log.follow({ ...PARTITION, offset: first.version }, () =>
      queueMicrotask(() => {
        try {
          for (let page = cursor.take(); page; page = cursor.take()) {
            for (const record of page.records) this.accept(decode(record));
          }
        } catch (error) {
          onFailure(error);
        }
      }),
    );
    this.close = () => cursor.close();
  }

  static async open<S>(
    source: Source,
    parse: (settings: unknown) => S,
    onFailure: (error: unknown) => void,
  ): Promise<SettingsFeed<S>> {
    return new SettingsFeed(source, parse, await requirePublished(source), onFailure);
  }

  /** Once it resolves, `current` is at least as new as anything published before the call. */
  async refresh(): Promise<void> {
    const [bounds] = await this.source.log.bounds([PARTITION]);
    if (bounds && bounds.end > this.version) this.accept(await requirePublished(this.source));
  }

  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  private accept(published: Published): void {
    if (published.version <= this.version) return;
    this.current = this.parse(published.settings);
    this.version = published.version;
    for (const listener of this.listeners) listener();
  }
}
