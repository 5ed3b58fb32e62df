import type { LogRecord } from '../log/record-batch';

/** Confluent's id or GUID, or Apicurio's global id, as a message would name it. */
export type SchemaId = number | `GUID ${string}` | `global id ${bigint}`;

/** The schema that a record names, and how many bytes of its value come before the body. */
export type Framing = Readonly<{ id: SchemaId; prefixBytes: number }>;

/** Confluent's framing: a zero byte and a four-byte id, or a one and a GUID. */
export const ID_BYTES = 5;
const GUID_BYTES = 17;

/** A header comes first, because a body with no prefix may start with any byte. Null for plain JSON. */
export function framingOf(record: LogRecord): Framing | null {
  let inHeader: SchemaId | null = null;
  for (const [name, value] of record.headers) inHeader = (value && headerId(name, value)) ?? inHeader;
  if (inHeader !== null) return { id: inHeader, prefixBytes: 0 };
  const id = confluentId(record.bytes, record.valueStart, record.valueEnd);
  return id === null ? null : { id, prefixBytes: typeof id === 'number' ? ID_BYTES : GUID_BYTES };
}

/** A null value, which deletes its key from a compacted topic. It reports no event. */
export function isTombstone(record: LogRecord): boolean {
  return record.valueStart === record.valueEnd && record.value === null;
}

function headerId(name: string, value: Buffer): SchemaId | null {
  if (name === '__value_schema_id') return confluentId(value, 0, value.length);
  if (name !== 'apicurio.value.contentId' && name !== 'apicurio.value.globalId') return null;
  if (value.length !== 4 && value.length !== 8) return null;
  const id = BigInt(`0x${value.toString('hex')}`);
  // Apicurio's Confluent-compatible API knows a schema by its content id.
  return name === 'apicurio.value.contentId' ? Number(id) : `global id ${id}`;
}

function confluentId(bytes: Buffer, start: number, end: number): SchemaId | null {
  if (bytes[start] === 0 && end - start >= ID_BYTES) return bytes.readInt32BE(start + 1);
  if (bytes[start] !== 1 || end - start < GUID_BYTES) return null;
  return `GUID ${bytes.toString('hex', start + 1, start + GUID_BYTES).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}`;
}
