import type { Cursor, Log, Page } from '../../runtime/log/log';

/**
 * A log whose cursors give one page for each turn of the event loop. The embedded log never waits for I/O, so a long
 * read would otherwise keep health checks and webhooks waiting until it ended.
 */
export function yieldingLog(log: Log): Log {
  function follow(...[from, onReady]: Parameters<Log['follow']>): Cursor {
    const cursor = log.follow(from, onReady);
    let pause: NodeJS.Immediate | undefined;
    const resume = (): void => {
      pause = undefined;
      onReady();
    };
    return {
      take(): Page | null {
        const page = pause ? null : cursor.take();
        if (page) pause = setImmediate(resume);
        return page;
      },
      close(): void {
        clearImmediate(pause);
        cursor.close();
      },
    };
  }
  return { ...log, follow };
}
