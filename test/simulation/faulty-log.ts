import { StocklineError } from '../../runtime/errors';
import type { Cursor, Log, Page } from '../../runtime/log/log';
import { MAX_RECORD_BYTES } from '../../runtime/topic';
import { FaultyMembership } from './faulty-membership';
import type { Network } from './network';
import type { World } from './world';

export type FaultyLog = Log & { memberships: FaultyMembership[]; cursors: Set<Cursor> };

/** One process's way to the log. It does only what the `Log` interface allows a real one to do. */
export function faultyLog(world: World, network: Network): FaultyLog {
  const log = world.servicesLog;
  const { random } = network;
  const memberships: FaultyMembership[] = [];
  const cursors = new Set<Cursor>();
  return {
    memberships,
    cursors,
    describe: (topics) => network.call('read', () => log.describe(topics)),
    ensureTopics: (specs, options) => network.call('read', () => log.ensureTopics(specs, options)),
    members: (group) => network.call('read', () => log.members(group)),
    committedOffsets: (group, partitions) => network.call('read', () => log.committedOffsets(group, partitions)),
    trim: (before) => network.call('trim', () => log.trim(before)),
    close: async () => {},

    async bounds(partitions) {
      return (await network.call('read', () => log.bounds(partitions))).map(({ start, end }, index) => {
        const stale = network.staleEnds && /\.(journal|closed)$/.test(partitions[index].topic);
        return { start, end: stale ? random.between(start, end) : end };
      });
    },

    async append(writes) {
      for (const { topic, records } of writes) {
        if (topic === world.offlineTopic) throw new StocklineError('unavailable', `${topic} has no leader`);
        // The simulator's batches are small, so only one record can make a write this large.
        if (records.byteLength > MAX_RECORD_BYTES) throw new Error(`a record is too large for ${topic}`);
      }
      const request = writes[0]?.topic.endsWith('.owners') ? 'claim' : 'send';
      const whole = () => log.append(writes);
      const part = () => log.append(writes.filter(() => random.chance(0.5)));
      // A retry inside the client repeats records, and others may write in between.
      if (random.chance(0.03)) await network.call(request, part);
      await network.call(request, whole, random.chance(0.5) ? part : undefined);
    },

    async openWriter(id) {
      const writer = await network.call('fence', () => log.openWriter(id));
      return { commit: (writes) => network.call('commit', () => writer.commit(writes)) };
    },

    join(spec) {
      memberships.push(new FaultyMembership(log, spec, network, () => world.tally('a standby takes over', spec.group)));
      return memberships.at(-1);
    },

    follow(from, onReady, stage) {
      const slow = slowCursor((ready) => log.follow(from, ready, stage), onReady, network);
      const cursor = { take: slow.take, close: () => cursors.delete(cursor) && slow.close() };
      cursors.add(cursor);
      return cursor;
    },
  };
}

/** Pages arrive late and cut at random, so a restore takes time, and a relay's second try packs differently. */
function slowCursor(follow: (onReady: () => void) => Cursor, onReady: () => void, network: Network): Cursor {
  let rest: Page | null = null;
  let arrived = false;
  let cancel: (() => void) | null = null;
  const arrive = () => {
    cancel = null;
    arrived = true;
    onReady();
  };
  const fetch = () => {
    cancel ??= network.clock.schedule(arrive, network.delayMs(), 'work');
  };
  const cursor = follow(fetch);
  return {
    take() {
      if (!arrived) return null;
      arrived = false;
      const page = rest ?? cursor.take();
      if (!page) return null;
      const { records } = page;
      const cut = network.random.between(1, 2 * records.length);
      if (rest || cut < records.length) fetch();
      rest = cut < records.length ? { ...page, records: records.slice(cut) } : null;
      return rest ? { ...page, records: records.slice(0, cut), next: records[cut].offset } : page;
    },
    close() {
      cancel?.();
      cursor.close();
    },
  };
}
