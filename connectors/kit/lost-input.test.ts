import { StocklineError } from '../../runtime/errors';
import { partitionFor } from '../../runtime/log/partitioner';
import { Records } from '../../runtime/log/record-batch';
import { avroEncoder } from '../../runtime/wire/avro-encoder';
import { channelAcks } from '../../schemas/topics/inbound';
import { alerts, orderOutcomes } from '../../schemas/topics/outbound';
import { connectorRig } from '../../test/support/connector-rig';

const MINUTE = 60_000;
const OUTCOMES = { topic: 'orders.outcomes', partition: partitionFor('web/1', 2) };

let rig;
let pushed: string[];
let refunded: string[];
let connector;

async function start(options = {}) {
  connector = await rig.start({
    push: async (batch) => void pushed.push(...batch.map(({ sku, available }) => `${sku}=${available}`)),
    onOutcome: async ({ quantity }) => void refunded.push(`x${quantity}`),
    ...options,
  });
  await rig.clock.advance(MINUTE);
}

async function restart(options = {}) {
  await connector.stop();
  await start(options);
}

const reject = (quantity) => rig.decide('1', 'rejected', 'web', quantity);
const trimAll = async (at) => {
  const [{ end }] = await rig.connection.log.bounds([at]);
  await rig.clock.run(rig.connection.log.trim([{ ...at, offset: end }]));
};

beforeEach(async () => {
  rig = await connectorRig();
  [pushed, refunded] = [[], []];
  await rig.publish(['A', 5]);
  await reject(1);
  await start();
  expect([pushed, refunded]).toEqual([['A=5'], ['x1']]);
  [pushed, refunded] = [[], []];
});

test('group offsets that expire during a stop cost nothing', async () => {
  await connector.stop();
  rig.faults.expireOffsets('stockline-connector-web');
  await reject(2);
  await start();
  expect([connector.notReadyReason(), pushed, refunded]).toEqual([null, [], ['x2']]);
});

test.each([
  ['a recreated outcomes topic', 'created again', () => rig.faults.recreateTopic(OUTCOMES.topic), ['x2']],
  ['outcomes that were deleted unread', 'is next', () => reject(9).then(() => trimAll(OUTCOMES)), ['x2']],
  ['outcomes whose offsets were used again', 'truncated', () => rig.faults.loseTail(OUTCOMES, 1), ['x2']],
  ['a recreated rejections topic', 'created again', () => rig.faults.recreateTopic('orders.rejections'), ['x2']],
  ['a recreated state topic', 'state topic lost', () => rig.faults.recreateTopic('connector.web'), ['x1', 'x2']],
  ['a trimmed state topic', 'state topic lost', () => trimAll({ topic: 'connector.web', partition: 0 }), ['x1', 'x2']],
])('%s: refunds halt until the loss is accepted, and stock still flows', async (_name, cause, lose, expected) => {
  await connector.stop();
  await lose();
  await reject(2);
  await start();
  rig.faults.expireOffsets('stockline-connector-web');
  await restart();
  await rig.publish(['A', 0]);
  await rig.clock.advance(MINUTE);
  const reason = expect.stringMatching(new RegExp(`${cause}.*accept-lost-input`));
  expect([connector.notReadyReason(), pushed.at(-1), refunded]).toEqual([reason, 'A=0', []]);
  expect((await rig.read(alerts))[0]).toMatchObject({ kind: 'channel_stale', channel: 'web', message: reason });

  await restart({ acceptLostInput: true });
  await restart();
  expect([connector.notReadyReason(), refunded]).toEqual([null, expected]);
});

test('a state topic that is recreated under a running connector is noticed at the next start', async () => {
  await rig.faults.recreateTopic('connector.web');
  await reject(2);
  await rig.clock.advance(MINUTE);
  await restart();
  expect([connector.notReadyReason(), refunded]).toEqual([expect.stringContaining('state topic lost'), ['x2']]);
});

test('a recreated availability topic halts pushes, and not refunds', async () => {
  await rig.faults.recreateTopic('availability.web');
  await rig.publish(['A', 7]);
  await reject(2);
  await rig.clock.advance(MINUTE);
  expect([connector.notReadyReason(), pushed, refunded]).toEqual([expect.stringContaining('recreated'), [], ['x2']]);
  await restart({ acceptLostInput: true });
  expect([connector.notReadyReason(), pushed]).toEqual([null, ['A=7']]);
});

test('while one partition of availability is halted, the others still take listings off sale', async () => {
  const [zero, rise] = [...'BCDEFGH'].filter((sku) => partitionFor(sku, 2) !== partitionFor('A', 2));
  await rig.faults.loseTail({ topic: 'availability.web', partition: partitionFor('A', 2) }, 1);
  await rig.clock.advance(1000);
  await rig.publish([zero, 0], [rise, 3]);
  await rig.clock.advance(MINUTE);
  expect([connector.ready(), pushed]).toEqual([false, [`${zero}=0`]]);
});

test("a stranger's record is skipped with an alert", async () => {
  await rig.clock.run(
    rig.connection.log.append([{ ...OUTCOMES, records: new Records().add(null, Buffer.from('hi')) }]),
  );
  await reject(2);
  await rig.clock.advance(MINUTE);
  expect([connector.ready(), refunded]).toEqual([true, ['x2']]);
  expect(await rig.read(alerts)).toMatchObject([{ message: expect.stringContaining('skipped 1 of orders.outcomes') }]);
});

test('a rejection in Avro is delivered, though no registry knows its schema id', async () => {
  const records = new Records();
  const rejection = { channel: 'web', orderId: '1', lineId: '1', sku: 'A', quantity: 2, outcome: 'rejected' };
  avroEncoder(orderOutcomes, 999).add(records, rejection);
  await rig.clock.run(rig.connection.log.append([{ ...OUTCOMES, records }]));
  await rig.clock.advance(MINUTE);
  expect([connector.ready(), refunded]).toEqual([true, ['x2']]);
});

test('while acks cannot be written, no call is repeated, and the acks follow later', async () => {
  const { wire } = rig.connection;
  const { encoder } = wire;
  wire.encoder = (topic) =>
    topic === channelAcks ? Promise.reject(new StocklineError('unavailable', 'no registry')) : encoder(topic);
  await rig.publish(['A', 4]);
  await reject(2);
  await rig.clock.advance(5 * MINUTE);
  wire.encoder = encoder;
  await rig.clock.advance(MINUTE);
  const acked = (await rig.read(channelAcks)).map(({ version }) => version);
  expect([pushed, refunded, acked]).toEqual([['A=4'], ['x2'], [1, 2]]);
});
