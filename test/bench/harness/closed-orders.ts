import { randomUUID } from 'node:crypto';
import { ByteReader } from '../../../runtime/codec/bytes';
import type { Write } from '../../../runtime/log/log';
import { partitionFor } from '../../../runtime/log/partitioner';
import { readAll } from '../../../runtime/log/read';
import { Records } from '../../../runtime/log/record-batch';
import { isClosed, readBodyLength } from '../../../runtime/store/entry';
import { JournalWriter } from '../../../runtime/store/journal-writer';
import { keyParts } from '../../../runtime/table';
import { orderKey } from '../../../schemas/messages/orders';
import { reservationTable } from '../../../services/ledger/reservations/reservation';
import { closedTable } from '../../../services/orders/order-index';
import type { Rig } from './rig';

const ORDERS_PER_APPEND = 50_000;

type Row = { key: string; body: Buffer };
/** The rows that one real order has left in the two services. */
export type Model = { channel: string; orderId: string; order: Row; reservation: Row };

async function closedRowsOf(rig: Rig, service: string, table: string, partition: number): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const { records } of readAll(rig.connection, `${service}.journal`, partition)) {
    for (const { value } of records.filter(({ key }) => String(key) === table)) {
      for (const input = new ByteReader(value, 1); input.at < value.length; ) {
        const key = input.text();
        const end = readBodyLength(input) + input.at;
        if (end > input.at && isClosed(value, input.at, end)) rows.push({ key, body: value.subarray(input.at, end) });
        input.at = end;
      }
    }
  }
  return rows;
}

/** A shipped order for each partition of the ledger. Call it while the journals are short. */
export async function findModels(rig: Rig): Promise<Model[]> {
  const orders = await closedRowsOf(rig, 'orders', closedTable.name, 0);
  const byId = new Map(orders.map((row) => [keyParts(row.key)[1], row]));
  const modelIn = async (partition: number) => {
    const reservations = await closedRowsOf(rig, 'ledger', reservationTable.name, partition);
    const reservation = reservations.find(({ key }) => byId.has(keyParts(key)[1]));
    const [channel, orderId] = keyParts(reservation.key);
    return { channel, orderId, order: byId.get(orderId), reservation };
  };
  return Promise.all(Array.from({ length: rig.partitions }, (_, partition) => modelIn(partition)));
}

/**
 * Writes copies of the models, under new ids, to the journals of the two services, which must be stopped. That is how a
 * backup is restored, and many times quicker than placing and shipping each. Returns the last id.
 */
export async function addClosedOrders(rig: Rig, models: Model[], count: number): Promise<string> {
  let sending = Promise.resolve();
  let lastId: string;
  for (let first = 0; first < count; first += ORDERS_PER_APPEND) {
    const [orders, reservations] = [0, 1].map(() => models.map((): [Model, string][] => []));
    for (let index = first; index < Math.min(first + ORDERS_PER_APPEND, count); index++) {
      const model = models[index % models.length];
      lastId = randomUUID();
      orders[partitionFor(orderKey(model.channel, lastId), rig.partitions)].push([model, lastId]);
      reservations[index % models.length].push([model, lastId]);
    }
    const writes = [
      ...orders.map((copies, partition) => writeOf('orders', closedTable.name, 'order', partition, copies)),
      ...reservations.map((copies, partition) =>
        writeOf('ledger', reservationTable.name, 'reservation', partition, copies),
      ),
    ];
    await sending;
    sending = rig.connection.log.append(writes.filter(({ records }) => records.count > 0));
  }
  await sending;
  return lastId;
}

function writeOf(
  service: string,
  table: string,
  kind: 'order' | 'reservation',
  partition: number,
  copies: [Model, string][],
): Write {
  const writer = new JournalWriter();
  const blanks = new Map<Model, { before: string; after: string; body: Buffer; idAt: number }>();
  for (const [model, id] of copies) {
    if (!blanks.has(model)) {
      const { key, body } = model[kind];
      const [before, after] = key.split(model.orderId);
      blanks.set(model, { before, after, body: Buffer.from(body), idAt: body.indexOf(model.orderId) });
    }
    const { before, after, body, idAt } = blanks.get(model);
    if (idAt >= 0) body.write(id, idAt, 'latin1');
    writer.copy(table, before + id + after, body);
  }
  const records = new Records();
  records.compress = true;
  for (const { value } of writer.finish()) records.add(table, value);
  return { topic: `${service}.journal`, partition, records };
}
