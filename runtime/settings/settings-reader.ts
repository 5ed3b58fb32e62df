import type { LogAccess } from '../log/log';
import {
  MAX_PAUSE_MS,
  type Pause,
  type Published,
  readNotice,
  requirePublished,
  SETTINGS_PARTITION,
} from './published-settings';

/** The newest settings, kept up to date for every stage of a process. */
export class SettingsReader<S> {
  version = 0;
  formatLevel: number;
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
    this.formatLevel = first.formatLevel;
    this.next = first.version;
    this.partitions = first.partitions;
    this.current = parse(first.settings);
    const cursor = source.log.follow({ ...SETTINGS_PARTITION, offset: first.version }, () =>
      queueMicrotask(() => {
        try {
          for (let page = cursor.take(); page; page = cursor.take()) {
            for (const record of page.records) this.accept(readNotice(record));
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
  ): Promise<SettingsReader<S>> {
    return new SettingsReader(source, parse, await requirePublished(source), onFailure);
  }

  /** Once it resolves, `current` is at least as new as anything published before the call. */
  async refresh(): Promise<void> {
    const [bounds] = await this.source.log.bounds([SETTINGS_PARTITION]);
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
      this.formatLevel = notice.formatLevel;
    }
    for (const listener of this.listeners) listener();
  }
}
