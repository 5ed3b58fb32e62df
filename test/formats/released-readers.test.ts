import { Type } from 'avsc';
import { partitionsOf } from '../../runtime/log/partitions';
import { readAll } from '../../runtime/log/read';
import { Records } from '../../runtime/log/record-batch';
import { avroSchema } from '../../runtime/wire';
import { avroEncoder } from '../../runtime/wire/avro-encoder';
import { Sandbox } from '../../sandbox/sandbox';
import { alerts, availability, notifications, orderOutcomes } from '../../schemas/topics/outbound';
import { auctionSettlements } from '../../schemas/topics/settlement';
import { releasedFile } from '../support/released';
import { catalog, count, kit, order } from '../support/scenario';
import { EVENING, firstHalf, SETTINGS, secondHalf } from '../support/trading-day';
import { logged } from '../support/wire';

/** The magic byte and the schema's id. */
const FRAME_BYTES = 5;
let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await Sandbox.start({ settings: SETTINGS, now: EVENING });
  await firstHalf(sandbox);
  await secondHalf(sandbox);
  await sandbox.send(kit('SIX', [['CAN', 6]]), catalog('AMZ', { sameAs: 'CAN' }), catalog('GIFT', { tracked: false }));
  await sandbox.send(catalog('CAN'), count('CAN', 50.5, '01:00'));
  await sandbox.send(
    order('placed', 'mixed', '22:00', [
      ['SIX', 2],
      ['AMZ', 1.25],
      ['GIFT', 1],
    ]),
  );
});
afterAll(() => sandbox.close());

/** What a topic holds, as Avro bodies. */
async function bodiesOf(topic): Promise<Buffer[]> {
  const { connection } = sandbox;
  const [decoder, encoder, encoded] = [connection.wire.decoder(topic), avroEncoder(topic, 1), new Records()];
  for (let partition = 0; partition < (await partitionsOf(connection.log, topic.name)); partition++) {
    for await (const { records } of readAll(connection, topic.name, partition)) {
      await decoder.prepare(records);
      for (const record of records) encoder.add(encoded, decoder.decode(record));
    }
  }
  return logged(encoded).map(({ value }) => value.subarray(FRAME_BYTES));
}

test.each([
  ['availability', availability('web')],
  ['orders.outcomes', orderOutcomes],
  ['auction.settlements', auctionSettlements],
  ['notifications', notifications],
  ['alerts', alerts],
])("a consumer with the last release's %s.avsc reads today's output", async (name, topic) => {
  const released = Type.forSchema(JSON.parse(releasedFile(`schemas/${name}.avsc`)));
  const current = Type.forSchema(avroSchema(topic.shape));
  const resolver = released.createResolver(current);
  const bodies = await sandbox.run(bodiesOf(topic));
  expect(bodies.length).toBeGreaterThan(0);
  const plain = (value) => JSON.parse(JSON.stringify(value));
  for (const body of bodies) {
    const resolved = plain(released.fromBuffer(body, resolver));
    expect(plain(current.fromBuffer(body))).toMatchObject(resolved);
    // One that ignores the writer's schema finds its own fields first.
    expect(plain(released.decode(body).value)).toEqual(resolved);
  }
});
