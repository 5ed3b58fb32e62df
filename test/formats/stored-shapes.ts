import { listingState } from '../../connectors/engine/listing-state';
import { owedLine } from '../../connectors/kit/owed-line';
import { pushState } from '../../connectors/kit/push-state';
import { statefulOf } from '../../runtime/backup/save-rows';
import { copiedRecordShape } from '../../runtime/backup/topics';
import { ByteWriter } from '../../runtime/codec/bytes';
import { codec } from '../../runtime/codec/codec';
import type { Fields, Shape } from '../../runtime/codec/shape';
import { BOOKKEEPING } from '../../runtime/processor/bookkeeping';
import { INBOXES, PACKED_OUTPUTS } from '../../schemas/topics';
import { notifications } from '../../schemas/topics/outbound';
import { span } from '../../services/changelog/span';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';

/** Every shape that is packed into a topic or a file. */
export async function storedShapes(): Promise<Record<string, Shape<unknown>>> {
  const tables = statefulOf(await loadServices(SERVICE_NAMES)).flatMap(({ name, processor }) =>
    processor.tables.map((table) => [`table ${name}/${table.name}`, table.shape]),
  );
  return Object.fromEntries([
    ...tables,
    ...BOOKKEEPING.map(({ name, shape }) => [`table ${name}`, shape]),
    ...[...INBOXES, ...PACKED_OUTPUTS].map(({ name, shape }) => [`topic ${name}`, shape]),
    ['changelog span', span],
    ['connector listing', pushState],
    ['connector line', owedLine],
    ['connector belief', listingState],
    ['backup record', copiedRecordShape],
    ['backup notification', notifications.shape],
  ]);
}

/** Each sample is a value's packed bytes in hex, a space, and the value as JSON. Together they fingerprint a shape. */
export async function fingerprints(): Promise<Record<string, string[]>> {
  return Object.fromEntries(
    Object.entries(await storedShapes()).map(([name, shape]) => {
      const samples = samplesOf(shape, name).map((value) => {
        const out = new ByteWriter();
        codec(shape).write(out, value);
        return `${out.view().toString('hex')} ${JSON.stringify(value)}`;
      });
      return [name, samples];
    }),
  );
}

/** What a shape was at a format level. Null for a field that did not exist yet. */
export function shapeAt(shape, level: number) {
  const { history, ...now } = shape;
  if (history?.level > level) return history.before && shapeAt(history.before, level);
  const each = (all, at) =>
    Object.fromEntries(
      Object.entries(all)
        .map(([name, one]) => [name, at(one)])
        .filter(([, then]) => then),
    );
  const fieldsAt = (fields) => each(fields, (field) => shapeAt(field, level));
  if (now.kind === 'quantity' && level < 2) now.kind = 'integer';
  if (now.of) now.of = shapeAt(now.of, level);
  if (now.fields) now.fields = fieldsAt(now.fields);
  if (now.cases) now.cases = each(now.cases, fieldsAt);
  return now;
}

/** Enough values to use every case, symbol and field. A value comes from its field's name, so a swap shows. */
function samplesOf(shape: Shape<unknown>, name: string): unknown[] {
  const number = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 9973, 0);
  switch (shape.kind) {
    case 'text':
      return [name];
    case 'integer':
    case 'time':
      return [number];
    case 'quantity':
      return [number * 1000, number * 1000 + 1];
    case 'decimal':
      return [number + 0.5];
    case 'bytes':
      return [Buffer.from(name)];
    case 'flag':
      return [true, false];
    case 'oneOf':
      return [...shape.symbols];
    case 'optional':
    case 'tolerant':
      return [...samplesOf(shape.of, name), null];
    case 'list':
      return [samplesOf(shape.of, name)];
    case 'record':
      return samplesOfFields(shape.fields);
    case 'variants':
      return Object.entries(shape.cases).flatMap(([type, of]) => samplesOfFields(of).map((it) => ({ type, ...it })));
  }
}

function samplesOfFields(fields: Fields): object[] {
  const columns = Object.entries(fields).map(([name, shape]) => [name, samplesOf(shape, name)] as const);
  const length = Math.max(1, ...columns.map(([, values]) => values.length));
  return Array.from({ length }, (_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row % values.length]])),
  );
}
