import { checkFormat } from '../../runtime/codec/pack';
import type { LogAccess } from '../../runtime/log/log';
import { type Range, rangesOf, readRanges } from '../../runtime/log/ranges';
import type { LogRecord, Records } from '../../runtime/log/record-batch';
import type { Position } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { connectorState } from '../../schemas/topics/connector-state';

/**
 * Connectors are users' own programs, and are upgraded when their users choose. So the state topic keeps this format
 * at every format level: its rows gain no fields, and its progress only gains what an older connector can ignore.
 */
const FORMAT = 1;
const FORMAT_BYTE = Buffer.of(FORMAT);
const FIRST_SPAN = 1000;
export const PROGRESS_KEY = 'progress';

/** How far a topic has been read. Offsets mean nothing in another topic of the same name, so they go with its id. */
export type TopicProgress = {
  topicId: string;
  offsets: number[];
  /** An older connector moves only `offsets`, so a leader epoch holds only for the offset that is stored with it. */
  epochs?: Position[];
};

/** By topic name. */
export type Progress = Record<string, TopicProgress>;

/** Stands for the progress of a connector that no longer knows which outcomes it has delivered. */
export function lostProgress(): TopicProgress {
  return { topicId: '', offsets: [] };
}

export function addStateRecord(records: Records, key: string, bytes: Buffer | null): void {
  records.add(key, bytes && Buffer.concat([FORMAT_BYTE, bytes]));
}

/** Reads a state topic, gives `onRow` each row or its deletion, and returns the newest progress. */
export async function readState(
  source: LogAccess,
  range: Range,
  onRow: (key: string, bytes: Buffer | null) => void = () => {},
): Promise<Progress> {
  let progress = '{}';
  for await (const { records } of readRanges(source, [range])) {
    for (const record of records) {
      const key = String(record.key);
      if (key === PROGRESS_KEY) progress = String(bytesOf(record));
      else onRow(key, bytesOf(record));
    }
    // Decompressed pages are freed only between turns of the event loop, and the embedded log never waits for one.
    await sleep(source.clock, 0);
  }
  return JSON.parse(progress);
}

/** The newest value of one key. It reads back from the end, because a state topic may hold millions of rows. */
export async function readNewest(source: LogAccess, channel: string, key: string): Promise<Buffer | null> {
  const [range] = await rangesOf(source, [connectorState(channel).name]);
  if (!range) return null;
  for (let end = range.end, span = FIRST_SPAN; end > range.start; end -= span, span *= 4) {
    let newest: { bytes: Buffer | null } | undefined;
    for await (const { records } of readRanges(source, [{ ...range, start: Math.max(range.start, end - span), end }])) {
      const record = records.findLast((each) => String(each.key) === key);
      if (record) newest = { bytes: bytesOf(record) };
    }
    if (newest) return newest.bytes;
  }
  return null;
}

function bytesOf(record: LogRecord): Buffer | null {
  const { value } = record;
  checkFormat(record, value?.[0] ?? FORMAT, FORMAT);
  return value?.subarray(1) ?? null;
}
