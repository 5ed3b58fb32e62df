import { Records, sealBatches } from '../record-batch';
import { KafkaCursor } from './cursor';

test('a batch of very many records is given in pages of a bounded size', () => {
  const records = new Records();
  for (let count = 0; count < 45_000; count++) records.add(null, null);
  const ignore = () => {};
  const cursor = new KafkaCursor({ topic: 'input', partition: 0, offset: 0 }, ignore, ignore);
  cursor.receive(Buffer.concat(sealBatches(records, { baseOffset: 0, timestamp: 0 })), []);
  const pages = [];
  for (let page = cursor.take(); page; page = cursor.take()) {
    pages.push([page.records[0].offset, page.records.length, page.next]);
  }
  expect(pages).toEqual([
    [0, 20_000, 20_000],
    [20_000, 20_000, 40_000],
    [40_000, 5000, 45_000],
  ]);
});
