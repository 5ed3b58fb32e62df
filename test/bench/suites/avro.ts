import { ByteReader, ByteWriter } from '../../../runtime/codec/bytes';
import { Records, readBatches, sealBatches } from '../../../runtime/log/record-batch';
import { avroEncoder } from '../../../runtime/wire/avro-encoder';
import { avroReader } from '../../../runtime/wire/avro-reader';
import { avroSchema } from '../../../runtime/wire/avro-schema';
import { checker } from '../../../runtime/wire/check';
import { ID_BYTES } from '../../../runtime/wire/framing';
import { stockIncrements, stockSnapshots } from '../../../schemas/topics/inbound';
import { availability } from '../../../schemas/topics/outbound';
import type { Figure } from '../harness/figures';
import { Rig, replicasOf, STOCK_SERVICES } from '../harness/rig';
import { skuName } from '../harness/shelf';
import { type Suite, scaled } from '../harness/suite';
import { cpuSeconds } from '../harness/usage';
import { WORKLOADS } from './throughput';

const ROUNDS = 15;
const SAMPLE = 20_000;

/** `writes` is the number of availability records for each event, with the rig's three channels. */
const CASES = [
  { workload: WORKLOADS.firstCount, topic: stockSnapshots, readByHand: countByHand, writes: 3 },
  { workload: WORKLOADS.nightlyCount, topic: stockSnapshots, readByHand: countByHand, writes: 3 / 20 },
  { workload: WORKLOADS.even, topic: stockIncrements, readByHand: incrementByHand, writes: 3 },
];

/** Microseconds of CPU for each item. The two take turns, and each one's best round counts. */
function race(items: number, byHand: () => unknown, avsc: () => unknown) {
  const best = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, work] of [byHand, avsc].entries()) {
      const before = process.cpuUsage();
      work();
      const { user, system } = process.cpuUsage(before);
      best[index] = Math.min(best[index], (user + system) / items);
    }
  }
  return { byHand: best[0], avsc: best[1] };
}

const textOrNull = (from: ByteReader) => (from.integer() ? from.text() : null);

function countByHand(from: ByteReader) {
  return {
    sku: from.text(),
    warehouse: from.text(),
    channel: textOrNull(from),
    quantity: from.integer() ? from.integer() : null,
    countedAt: from.integer(),
    snapshotId: textOrNull(from),
  };
}

function incrementByHand(from: ByteReader) {
  return {
    eventId: from.text(),
    sku: from.text(),
    warehouse: from.text(),
    channel: textOrNull(from),
    delta: from.integer(),
    occurredAt: from.integer(),
    kind: textOrNull(from),
    reason: textOrNull(from),
  };
}

/** avsc runs as it does in a relay, with its bounds. The code by hand has none, and knows only one schema. */
function reading({ shape }, byHand, load) {
  const batches = load.appends[0].flatMap(({ records }) => sealBatches(records, { baseOffset: 0, timestamp: 0 }));
  const { records } = readBatches(Buffer.concat(batches), 0);
  const check = checker(shape, { numericTimes: true, textLimits: true });
  const read = avroReader(avroSchema(shape));
  return race(
    records.length,
    () => records.map(({ bytes, valueStart }) => check(byHand(new ByteReader(bytes, valueStart + ID_BYTES)))),
    () =>
      records.map(({ bytes, valueStart, valueEnd }) => check(read(bytes.subarray(valueStart + ID_BYTES, valueEnd)))),
  );
}

function writing() {
  const values = Array.from({ length: SAMPLE }, (_, n) => {
    return { sku: skuName(n), channel: 'c0', delta: 1, available: n % 500, version: n % 90, causedAt: Date.now() };
  });
  const [encoder, out] = [avroEncoder(availability('c0'), 1), new ByteWriter()];
  return race(
    SAMPLE,
    () => {
      const records = new Records();
      for (const value of values) {
        out.length = ID_BYTES;
        out.text(value.sku);
        out.text(value.channel);
        out.integer(value.delta);
        out.integer(value.available);
        out.integer(value.version);
        out.integer(value.causedAt);
        records.add(value.sku, out.buffer, out.length);
      }
    },
    () => {
      const records = new Records();
      for (const value of values) encoder.add(records, value);
    },
  );
}

export const avro: Suite = {
  name: 'avro',
  title: "What avsc adds to an event's CPU time, against Avro read and written by hand",
  async run(options) {
    const skus = scaled(1_000_000, options);
    const rig = await Rig.stockline(options, { skus }, replicasOf(STOCK_SERVICES, options));
    await rig.warmUp();
    const figures: Figure[] = [];
    for (const { workload, topic, readByHand, writes } of CASES) {
      const load = workload.make(rig.input, skus);
      const before = cpuSeconds(rig.pids);
      await rig.time(load);
      const whole = ((cpuSeconds(rig.pids) - before) * 1e6) / load.events;
      const add = (label, value) => figures.push({ label, column: workload.label, unit: '', value });
      add('The whole event, ns', 1000 * whole);
      for (const [verb, { byHand, avsc }, times] of [
        ['Reading', reading(topic, readByHand, load), 1],
        ['Writing', writing(), writes],
      ] as const) {
        add(`${verb} a record by hand, ns`, 1000 * byHand);
        add(`${verb} a record with avsc, ns`, 1000 * avsc);
        add(`${verb} with avsc adds, %`, (100 * times * (avsc - byHand)) / whole);
      }
    }
    return figures;
  },
};
