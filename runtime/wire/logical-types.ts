import { Timestamp, Unusable } from './check';

// What a number or some bytes mean, under the names that Avro, Kafka Connect and Debezium give their logical types.

export type Conversion = (value: unknown) => unknown;

const MAX_DECIMAL_BYTES = 32;
const TICKS_PER_MS = new Map([
  ['timestamp-millis', 1],
  ['timestamp-micros', 1000],
  ['timestamp-nanos', 1_000_000],
  ['org.apache.kafka.connect.data.Timestamp', 1],
]);
const DECIMAL = /^(decimal|org\.apache\.kafka\.connect\.data\.Decimal)$/;
/** Debezium writes these as if the database's clock showed UTC, and ends an `IsoTimestamp` in Z all the same. */
const LOCAL_TIME = /^(local-timestamp-|io\.debezium\.time\.(Micro|Nano|Iso)?Timestamp$)/;
const OTHER_TIME =
  /^(date$|time-|org\.apache\.kafka\.connect\.data\.(Date|Time)$|io\.debezium\.time\.(?!ZonedTimestamp$))/;

/** Null for a logical type that changes nothing, such as `uuid`. */
export function conversionOf(logicalType: string, scale: number): Conversion | null {
  const ticks = TICKS_PER_MS.get(logicalType);
  if (ticks) return (value) => timestampOf(value, ticks);
  if (DECIMAL.test(logicalType)) return (value) => (Buffer.isBuffer(value) ? decimalOf(value, scale) : value);
  const local = LOCAL_TIME.test(logicalType);
  if (!local && !OTHER_TIME.test(logicalType)) return null;
  const unusable = new Unusable(
    local ? `${logicalType}, a local time whose zone is unknown` : `a value of the type ${logicalType}`,
  );
  return () => unusable;
}

function timestampOf(value: unknown, ticksPerMs: number): unknown {
  if (typeof value === 'bigint') return new Timestamp(Number(value / BigInt(ticksPerMs)));
  return typeof value === 'number' ? new Timestamp(Math.floor(value / ticksPerMs)) : value;
}

function decimalOf(bytes: Buffer, scale: number): unknown {
  if (bytes.length === 0 || bytes.length > MAX_DECIMAL_BYTES) return new Unusable(`a decimal of ${bytes.length} bytes`);
  return Number(`${BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`))}e${-scale}`);
}
