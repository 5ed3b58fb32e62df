import type { LogRecord } from '../log/record-batch';
import { Timestamp, Unusable } from './check';
import { bodyOf } from './decoder';
import { framingOf } from './framing';
import type { WriterSchemas } from './writer-schemas';

export async function avroAsJson(schemas: WriterSchemas, record: LogRecord): Promise<string | null> {
  const framing = framingOf(record);
  if (!framing) return null;
  await schemas.load([framing.id]);
  const meanings = schemas.get(framing.id);
  const [newest] = typeof meanings === 'object' ? meanings : [];
  return newest && 'readAvro' in newest ? JSON.stringify(newest.readAvro(bodyOf(record, framing)), readable) : null;
}

function readable(_key: string, value: unknown): unknown {
  if (value instanceof Timestamp) return new Date(value.epochMs).toJSON() ?? value.epochMs;
  if (value instanceof Unusable) return `(${value.what})`;
  return typeof value === 'bigint' ? String(value) : value;
}
