import { optional, record, text } from '../../runtime/codec/shape';
import { Records } from '../../runtime/log/record-batch';
import { avroSchema, openWire } from '../../runtime/wire';
import { avroEncoder } from '../../runtime/wire/avro-encoder';
import { logged } from '../../test/support/wire';
import { allTopics, outboundTopics } from '.';
import { orderOutcomes } from './outbound';

/** The fields that have been released. Add a new one at the end of its line, and change none. */
const RELEASED = {
  'availability.web': 'sku:string channel:string delta:long available:long version:long causedAt:timestamp-millis',
  'orders.outcomes': 'channel:string orderId:string lineId:string sku:string quantity:long outcome:string',
  'auction.settlements':
    'lotId:string status:string seller:string currency:string startPrice:long reservePrice:long? ' +
    'endsAt:timestamp-millis closedAt:timestamp-millis? winner:string? price:long? escrow:string? ' +
    'amountDue:long paid:long depositApplied:long platformFee:long sellerPayout:long fees:[{name:string ' +
    'payer:string amount:long}] payBy:timestamp-millis? reversedAt:timestamp-millis? orderId:string? ' +
    'relistedAs:string? assets:[{sku:string quantity:long state:string}]',
  notifications: 'id:string kind:string recipient:string subject:string body:string',
  alerts:
    'id:string kind:string raisedAt:timestamp-millis message:string sku:string? warehouse:string? ' +
    'channel:string? orderId:string? lotId:string? snapshotId:string?',
};

function outline(type): string {
  if (Array.isArray(type)) return `${outline(type[1])}?`;
  if (type.fields) return `{${type.fields.map((field) => `${field.name}:${outline(field.type)}`).join(' ')}}`;
  return type.items ? `[${outline(type.items)}]` : (type.logicalType ?? type);
}

test.each(outboundTopics(['web']))(
  '$name only gains optional fields at its end, as it is read with no registry',
  (topic) => {
    const fields = outline(avroSchema(topic.shape)).slice(1, -1);
    const released = RELEASED[topic.name] ?? fields;
    expect(fields.slice(0, released.length)).toBe(released);
    expect(
      avroSchema(topic.shape).fields.filter(({ name, type }) => !released.includes(`${name}:`) && !Array.isArray(type)),
    ).toEqual([]);
  },
);

test('a release reads the output of the one before it, and of the one after', async () => {
  const older = orderOutcomes;
  const newer = { ...older, shape: record('OrderOutcome', { ...older.shape.fields, extra: optional(text) }) };
  const blank = Object.fromEntries(Object.keys(older.shape.fields).map((name) => [name, null]));
  const line = { ...blank, channel: 'web', orderId: '1', lineId: 'a', sku: 'A', quantity: 2, outcome: 'rejected' };
  const records = new Records();
  avroEncoder(older, 1).add(records, line);
  avroEncoder(newer, 2).add(records, { ...line, extra: 'x' });
  const readBy = async (topic) => {
    const decoder = openWire({ registryUrl: null, output: 'json', prefix: '' }).decoder(topic);
    await decoder.prepare(logged(records));
    return logged(records).map((each) => decoder.decode(each));
  };
  expect(await readBy(older)).toEqual([line, line]);
  expect(await readBy(newer)).toEqual([
    { ...line, extra: null },
    { ...line, extra: 'x' },
  ]);
});

test("a topic that is kept for ever is not cut by the broker's size limit either", () => {
  const kept = allTopics(['web']).filter(({ config }) => config['retention.ms'] === '-1');
  expect(kept.map(({ name }) => name)).toContain('auction.settlements');
  expect(kept.filter(({ config }) => config['retention.bytes'] !== '-1').map(({ name }) => name)).toEqual([]);
});
