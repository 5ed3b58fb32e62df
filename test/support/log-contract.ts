import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import type { Cursor, Log, Membership, TopicPartition } from '../../runtime/log/log';
import { readAll } from '../../runtime/log/read';
import { Records } from '../../runtime/log/record-batch';
import { systemClock } from '../../runtime/time/clock';
import { eventually } from './eventually';

export type LogUnderTest = { log: Log; cleanUp?(topics: string[]): Promise<void> };

export function textRecords(...values: string[]): Records {
  return values.reduce((records, value) => records.add(null, Buffer.from(value)), new Records());
}

export async function storedRecords(log: Log, { topic, partition }: TopicPartition) {
  const all = [];
  for await (const { records } of readAll({ log, clock: systemClock }, topic, partition)) all.push(...records);
  return all;
}

export async function storedTexts(log: Log, at: TopicPartition): Promise<string[]> {
  return (await storedRecords(log, at)).map(({ value }) => String(value));
}

/** What every implementation of `Log` must do. `open` is called once, and must give a log with no topics. */
export function describeLogContract(name: string, open: () => LogUnderTest | Promise<LogUnderTest>): void {
  describe(`${name} keeps the log's contract`, () => {
    let subject: LogUnderTest;
    let log: Log;
    const topics: string[] = [];
    const cursors: Cursor[] = [];
    const memberships: Membership[] = [];

    beforeAll(async () => {
      subject = await open();
      log = subject.log;
    });
    afterEach(async () => {
      for (const cursor of cursors.splice(0)) cursor.close();
      await Promise.all(memberships.splice(0).map((membership) => membership.leave()));
    });
    afterAll(async () => {
      await log.close();
      await subject.cleanUp?.(topics);
    });

    function freshName(): string {
      topics.push(`contract-${topics.length}`);
      return `contract-${topics.length - 1}`;
    }

    async function create(partitions = 1): Promise<TopicPartition> {
      const topic = freshName();
      await log.ensureTopics([{ name: topic, partitions, config: {} }], { dryRun: false });
      return { topic, partition: 0 };
    }

    /** Takes only when it is told to, so a missing call of `onReady` shows as missing records. */
    function watch(at: TopicPartition, offset: number) {
      const seen = { texts: [] as string[], next: offset, error: null as unknown };
      const cursor: Cursor = log.follow({ ...at, offset }, () => {
        try {
          for (let page = cursor.take(); page; page = cursor.take()) {
            seen.texts.push(...page.records.map(({ value }) => String(value)));
            seen.next = page.next;
          }
        } catch (error) {
          seen.error = error;
        }
      });
      cursors.push(cursor);
      return seen;
    }

    function join(topic: string, address: string, options: { preferred?: number[]; gate?(): Promise<void> } = {}) {
      const member = { tasks: [] as readonly number[], calls: [] as (readonly number[])[], overlapped: false };
      let busy = false;
      const membership = log.join({
        group: `${topic}-group`,
        topics: [topic],
        tasks: 4,
        address,
        preferred: options.preferred ?? [],
        async onTasks(tasks) {
          member.overlapped ||= busy;
          busy = true;
          member.calls.push(tasks);
          if (tasks.length < member.tasks.length) await options.gate?.();
          member.tasks = tasks;
          busy = false;
        },
      });
      memberships.push(membership);
      return Object.assign(member, { membership });
    }

    test('topics are created once, corrected when they differ, and untouched by a dry run', async () => {
      const spec = { name: freshName(), partitions: 2, config: { 'retention.ms': '86400000' } };
      expect(await log.ensureTopics([spec], { dryRun: true })).toEqual([expect.stringContaining(spec.name)]);
      expect((await log.describe([spec.name])).size).toBe(0);
      expect(await log.ensureTopics([spec], { dryRun: false })).toEqual([expect.stringContaining(spec.name)]);
      expect(await log.ensureTopics([{ ...spec, partitions: 5 }], { dryRun: false })).toEqual([]);
      expect([...(await log.describe([spec.name, 'absent']))]).toEqual([
        [spec.name, { id: expect.any(String), partitions: 2 }],
      ]);

      const longer = { ...spec, config: { 'retention.ms': '-1' } };
      expect(await log.ensureTopics([longer], { dryRun: true })).toEqual([expect.stringContaining('retention.ms')]);
      expect(await log.ensureTopics([longer], { dryRun: false })).toEqual([expect.stringContaining('retention.ms')]);
      await eventually(async () => expect(await log.ensureTopics([longer], { dryRun: true })).toEqual([]));
    });

    test('keys, values, nulls and headers come back as they were appended', async () => {
      const at = await create();
      const headers = [
        ['trace', Buffer.from([0, 255])],
        ['none', null],
      ] as const;
      const records = new Records()
        .add('größe', Buffer.from('a'), 1, headers)
        .add(null, Buffer.alloc(0))
        .add('k', null);
      const before = Date.now();
      await log.append([{ ...at, records }]);
      const stored = await storedRecords(log, at);
      expect(stored.map(({ offset, key, value, headers }) => [offset, key, value, headers])).toEqual([
        [0, Buffer.from('größe'), Buffer.from('a'), headers],
        [1, null, Buffer.alloc(0), []],
        [2, Buffer.from('k'), null, []],
      ]);
      expect(stored[0]?.timestamp).toBeGreaterThanOrEqual(before);
      expect(stored[0]?.timestamp).toBeLessThanOrEqual(Date.now());
    });

    test('each partition has its own offsets, and an empty write takes none', async () => {
      const first = await create(2);
      const second = { ...first, partition: 1 };
      await log.append([
        { ...first, records: textRecords('a', 'b') },
        { ...second, records: textRecords('x') },
      ]);
      await log.append([
        { ...first, records: textRecords('c') },
        { ...second, records: textRecords() },
      ]);
      await log.append([]);
      expect(await log.bounds([second, first])).toEqual([
        { start: 0, end: 1 },
        { start: 0, end: 3 },
      ]);
      expect([await storedTexts(log, first), await storedTexts(log, second)]).toEqual([['a', 'b', 'c'], ['x']]);
    });

    test('a cursor starts in the middle of a batch, and hears of later appends', async () => {
      const at = await create();
      await log.append([{ ...at, records: textRecords('a', 'b', 'c') }]);
      const [behind, level] = [watch(at, 1), watch(at, 3)];
      await eventually(() => expect(behind.texts).toEqual(['b', 'c']));
      await log.append([{ ...at, records: textRecords('d') }]);
      await eventually(() => expect(behind).toEqual({ texts: ['b', 'c', 'd'], next: 4, error: null }));
      await eventually(() => expect(level).toEqual({ texts: ['d'], next: 4, error: null }));
    });

    test('follow never calls back before it returns', async () => {
      const at = await create();
      await log.append([{ ...at, records: textRecords('a') }]);
      let calls = 0;
      cursors.push(log.follow({ ...at, offset: 0 }, () => calls++));
      expect(calls).toBe(0);
      await eventually(() => expect(calls).toBeGreaterThan(0));
    });

    test('a write of many batches arrives whole and in order, in pages of a bounded size', async () => {
      const at = await create();
      const values = Array.from({ length: 12_000 }, (_, index) => String(index).padEnd(1000));
      await log.append([{ ...at, records: textRecords(...values) }]);
      const pages = [];
      for await (const page of readAll({ log, clock: systemClock }, at.topic, 0)) pages.push(page.records);
      expect(pages.length).toBeGreaterThan(1);
      expect(pages.flat().map(({ value }) => Number(String(value)))).toEqual(values.map(Number));
    });

    test('trimmed offsets, and those past the end, are out of range', async () => {
      const at = await create();
      await log.append([{ ...at, records: textRecords('a', 'b', 'c') }]);
      await log.trim([{ ...at, offset: 2 }]);
      await log.trim([{ ...at, offset: 1 }]);
      expect(await log.bounds([at])).toEqual([{ start: 2, end: 3 }]);
      expect(await storedTexts(log, at)).toEqual(['c']);
      for (const seen of [watch(at, 1), watch(at, 9)]) {
        await eventually(() => expect(seen).toMatchObject({ texts: [], error: { code: 'out_of_range' } }));
      }
    });

    test('a missing topic is a matter for the operator', async () => {
      const at = { topic: 'absent', partition: 0 };
      const seen = watch(at, 0);
      await Promise.all([
        expect(log.append([{ ...at, records: textRecords('a') }])).rejects.toMatchObject({ code: 'misconfigured' }),
        expect(log.bounds([at])).rejects.toMatchObject({ code: 'misconfigured' }),
        eventually(() => expect(seen.error).toMatchObject({ code: 'misconfigured' })),
      ]);
    });

    test('a commit reaches several topics, and a cursor then stands at the end', async () => {
      const [journal, output] = [await create(), await create()];
      const seen = watch(output, 0);
      const writer = await log.openWriter(journal.topic);
      await writer.commit([
        { ...journal, records: textRecords('j1') },
        { ...output, records: textRecords('o1') },
      ]);
      const offsets = await writer.commit([{ ...output, records: textRecords('o2', 'o3') }]);
      expect(offsets).toEqual([(await storedRecords(log, output))[1]?.offset]);
      await eventually(async () => {
        expect(seen).toEqual({ texts: ['o1', 'o2', 'o3'], next: (await log.bounds([output]))[0]?.end, error: null });
      });
      expect(await storedTexts(log, journal)).toEqual(['j1']);
    });

    test('a newer writer fences the older one of its id, and no other', async () => {
      const at = await create();
      const [older, unrelated] = [await log.openWriter(at.topic), await log.openWriter(`${at.topic}-other`)];
      await older.commit([{ ...at, records: textRecords('before') }]);
      const newer = await log.openWriter(at.topic);
      await expect(older.commit([{ ...at, records: textRecords('zombie') }])).rejects.toMatchObject({ code: 'fenced' });
      await newer.commit([{ ...at, records: textRecords('after') }]);
      await unrelated.commit([{ ...at, records: textRecords('unrelated') }]);
      expect(await storedTexts(log, at)).toEqual(['before', 'after', 'unrelated']);
    });

    test('a commit that fails writes nothing', async () => {
      const at = await create();
      const writer = await log.openWriter(at.topic);
      const writes = [at, { topic: 'absent', partition: 0 }].map((to) => ({ ...to, records: textRecords('lost') }));
      await expect(writer.commit(writes)).rejects.toThrow();
      await (await log.openWriter(at.topic)).commit([{ ...at, records: textRecords('kept') }]);
      expect(await storedTexts(log, at)).toEqual(['kept']);
    });

    test('a lone member holds every task, and its committed offsets outlive it', async () => {
      const at = await create(4);
      const group = `${at.topic}-group`;
      const only = join(at.topic, 'http://only');
      await eventually(async () => {
        expect(await log.members(group)).toEqual([
          { address: 'http://only', tasks: [0, 1, 2, 3], formatLevel: FORMAT_LEVEL },
        ]);
        expect([only.tasks, only.membership.joined]).toEqual([[0, 1, 2, 3], true]);
      });
      expect(await only.membership.confirm()).toBe(true);
      await only.membership.commitOffsets([{ ...at, offset: 5, metadata: 'first' }]);
      await only.membership.commitOffsets([{ ...at, offset: 7, metadata: 'second' }]);

      await only.membership.leave();
      expect([only.tasks, only.membership.joined, await only.membership.confirm()]).toEqual([[], false, false]);
      await expect(only.membership.commitOffsets([{ ...at, offset: 9, metadata: '' }])).rejects.toMatchObject({
        code: 'unavailable',
      });
      expect(await log.members(group)).toEqual([]);
      expect(await log.committedOffsets(group, [{ ...at, partition: 1 }, at])).toEqual([
        null,
        { offset: 7, metadata: 'second' },
      ]);
      expect(await log.committedOffsets('absent', [at])).toEqual([null]);
    });

    test('a task reaches its new owner only after the old one has let go, and the others never move', async () => {
      const { topic } = await create(4);
      let letGo = () => {};
      const gate = new Promise<void>((resolve) => {
        letGo = resolve;
      });
      const first = join(topic, 'http://first', { gate: () => gate });
      await eventually(() => expect(first.tasks).toEqual([0, 1, 2, 3]));
      const second = join(topic, 'http://second', { preferred: [0, 2] });
      try {
        await eventually(() => expect([first.calls.at(-1), second.calls.length > 0]).toEqual([[1, 3], true]));
        await log.members(`${topic}-group`);
        expect(second.calls.flat()).toEqual([]);
      } finally {
        letGo();
      }
      await eventually(() =>
        expect([first.tasks, second.tasks]).toEqual([
          [1, 3],
          [0, 2],
        ]),
      );

      await second.membership.leave();
      await eventually(() => expect(first.tasks).toEqual([0, 1, 2, 3]));
      expect(first.calls.filter((tasks) => !(tasks.includes(1) && tasks.includes(3)))).toEqual([]);
      expect([first.overlapped, second.overlapped]).toEqual([false, false]);
    });
  });
}
