import type { Shape } from '../../runtime/codec/shape';
import { type Headers, Records, readBatches, sealBatches } from '../../runtime/log/record-batch';
import type { Topic } from '../../runtime/topic';

export function topicOf<T>(shape: Shape<T>, name = 'things'): Topic<T> {
  return { name, doc: 'Things.', partitions: 'one', config: {}, reader: 'test', shape, key: () => 'key' };
}

/** The records as a reader would get them. */
export function logged(records: Records) {
  return readBatches(Buffer.concat(sealBatches(records, { baseOffset: 0, timestamp: 0 })), 0).records;
}

/** Another record follows it in the same bytes, so a decoder that reads too far finds something there. */
export function recordOf(value: Buffer | string | null, headers?: Headers) {
  const records = new Records().add(null, value === null ? null : Buffer.from(value), undefined, headers);
  return logged(records.add(null, Buffer.alloc(32, 2)))[0];
}

export function framed(schemaId: number, body: Buffer | number[]): Buffer {
  const header = Buffer.alloc(5);
  header.writeInt32BE(schemaId, 1);
  return Buffer.concat([header, Buffer.from(body)]);
}

/** What a call returns, or the cause with which it refuses a record. Any other failure is thrown on. */
export function outcomeOf<T>(call: () => T): T | string {
  try {
    return call();
  } catch (error) {
    if (error.code !== 'bad_record') throw error;
    return error.message;
  }
}
