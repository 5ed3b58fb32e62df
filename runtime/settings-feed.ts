import { StocklineError } from './errors';
import type { LogAccess } from './log/log';
import { readAll } from './log/read';
import { type LogRecord, Records } from './log/record-batch';
import { missingTopic, settingsTopic } from './topic';

const FORMAT = 1;
const PARTITION = { topic: settingsTopic.name, partition: 0 };

/** A pause ends by itself after this long, so a backup that dies holds nothing up. */
export const MAX_PAUSE_MS = 5000;

/** What `apply` last published. `version` rises with each publication, from 1. */
export type Published = Readonly<{
  version: number;
  partitions: number;
  settings: unknown;
  /** The checksum of a backup that has been restored only in part. */
  restoring?: string;
}>;
type Pause = Readonly<{ version: number; pausedUntil: number }>;

/** Null until `apply` has run. */
export async function readPublished(source: LogAccess): Promise<Published | null> {
  if (!(await source.log.describe([PARTITION.topic])).has(PARTITION.topic)) return null;
  let published: Published | null = null;
  for await (const { records } of readAll(source, PARTITION.topic, 0)) {
    for (const notice of records.map(decode)) if (!('pausedUntil' in notice)) published = notice;
  }
  return published;
}

export async function requirePublished(source: LogAccess): Promise<Published> {
  const published = await readPublished(source);
  if (!published) throw missingTopic(PARTITION.topic);
  refuseHalfRestored(published);
  return published;
}

export function refuseHalfRestored(published: Published | null): void {
  if (!published?.restoring) return;
  const advice = 'wait for "stockline restore" to end, or run it again with the same file';
  throw new StocklineError('misconfigured', `this deployment is only partly restored; ${advice}`);
}

export async function publishSettings(source: LogAccess, partitions: number, settings: unknown): Promise<Published> {
  await append(source, { partitions, settings });
  return requirePublished(source);
}

/** Keeps services from starting until the settings are next published. */
export function publishRestoring(source: LogAccess, published: Required<Omit<Published, 'version'>>): Promise<void> {
  return append(source, published);
}

/** Asks relays and timers to wait, so that the messages in flight drain. A time in the past ends the pause. */
export function publishPause(source: LogAccess, pausedUntil: number): Promise<void> {
  return append(source, { pausedUntil });
}

function append({ log }: LogAccess, notice: object): Promise<void> {
  const value = Buffer.from(JSON.stringify({ format: FORMAT, ...notice }));
  return log.append([{ ...PARTITION, records: new Records().add(null, value) }]);
}

function decode(record: LogRecord): Published | Pause {
  const { format, ...notice } = JSON.parse(String(record.value));
  if (format !== FORMAT) {
    throw new StocklineError('misconfigured', `the published settings have format ${format}; upgrade Stockline`);
  }
  return { ...notice, version: record.offset + 1 };
}

/** The newest settings, kept up to date for every stage of a process. */
export class SettingsFeed<S> {
  version = 0;
  readonly partitions: number;
  current: S;
  /** The offset after the last notice that was read. */
  private next: number;
  private pauseEnd = -Infinity;
  private readonly listeners = new Set<() => void>();
  readonly close: () => void;

  private constructor(
    private readonly source: LogAccess,
    private readonly parse: (settings: unknown) => S,
    first: Published,
    onFailure: (error: unknown) => void,
  ) {
    this.version = first.version;
    this.next = first.version;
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
    source: LogAccess,
    parse: (settings: unknown) => S,
    onFailure: (error: unknown) => void,
  ): Promise<SettingsFeed<S>> {
    return new SettingsFeed(source, parse, await requirePublished(source), onFailure);
  }

  /** Once it resolves, `current` is at least as new as anything published before the call. */
  async refresh(): Promise<void> {
    const [bounds] = await this.source.log.bounds([PARTITION]);
    if (bounds && bounds.end > this.next) this.accept(await requirePublished(this.source));
  }

  /** True while a backup waits for a quiet moment. */
  get paused(): boolean {
    return this.source.clock.elapsed() < this.pauseEnd;
  }

  onChange(listener: () => void): void {
    this.listeners.add(listener);
  }

  private accept(notice: Published | Pause): void {
    if (notice.version <= this.next) return;
    this.next = notice.version;
    if ('pausedUntil' in notice) {
      const { clock } = this.source;
      this.pauseEnd = clock.elapsed() + Math.min(notice.pausedUntil - clock.now(), MAX_PAUSE_MS);
    } else {
      this.current = this.parse(notice.settings);
      this.version = notice.version;
    }
    for (const listener of this.listeners) listener();
  }
}
