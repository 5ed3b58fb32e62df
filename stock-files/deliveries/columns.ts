import { Header, names, type Ranks, type Role } from '../header';
import { SKU, WAREHOUSE } from '../header-names';
import type { Row } from '../rows';
import { FULL_SCORE } from '../source';

export const FILE_TYPES = ['expected', 'dispatched', 'received'] as const;
export type FileType = (typeof FILE_TYPES)[number];

type Name = 'sku' | 'quantity' | 'id' | 'to' | 'from' | 'due';
export type ColumnFlags = Readonly<Partial<Record<`${Name}Column`, string>>>;
export type Columns = Readonly<Record<'sku' | 'quantity', number> & Record<Name, number | null>>;

const ID: Ranks = [
  names(
    'delivery, delivery id, delivery number, delivery no, purchase order, purchase order id, purchase order number',
    'purchase order no, po, po id, po number, po no, po ref, transfer, transfer id, transfer number, transfer order',
    'numer zamówienia, nr zamówienia, orden de compra, Bestellung, Einkaufsbeleg, 采购单号, 调拨单号',
  ),
  names('shipment id, shipment, order, order id, order no, order number, document number, document no'),
];

const ANY_QUANTITY = names('quantity, qty, units, pcs, ilość, cantidad, Menge, Anzahl, 数量');
/** A column that is named for the file's type comes first, as an export may have one for each. */
const QUANTITY: Readonly<Record<FileType, Ranks>> = {
  expected: [quantities('ordered, order, expected, incoming', 'Bestellmenge, 采购数量'), ANY_QUANTITY],
  dispatched: [quantities('dispatched, shipped, sent', 'Liefermenge, 发货数量'), ANY_QUANTITY],
  received: [quantities('received, delivered, accepted', 'Eingangsmenge, 入库数量'), ANY_QUANTITY],
};

const TO: Ranks = [
  names('to, to warehouse, to location, destination, destination warehouse, destination location, deliver to, ship to'),
  ...WAREHOUSE,
];
const FROM: Ranks = [names('from, from warehouse, from location, source warehouse, source location, origin warehouse')];
const DUE: Ranks = [
  names(
    'due, due at, due date, due on, eta, expected date, expected on, expected arrival, expected arrival date',
    'expected delivery, expected delivery date, estimated arrival, delivery date, arrival date',
    'data dostawy, termin dostawy, fecha de entrega, Lieferdatum, Liefertermin, 交货日期, 预计到货日期',
  ),
];

function quantities(words: string, others: string): ReadonlySet<string> {
  const forms = (word: string): string =>
    `${word}, quantity ${word}, qty ${word}, units ${word}, ${word} quantity, ${word} qty`;
  // A column that is called only "Order" has the order's number.
  return new Set([...names(others, ...words.split(',').map(forms))].filter((name) => name !== 'order'));
}

function rolesFor(type: FileType, flags: ColumnFlags): Readonly<Record<Name, Role>> {
  const role = (name: Name, ranks: Ranks): Role => ({ name, ranks, flag: flags[`${name}Column`] });
  return {
    sku: role('sku', SKU),
    quantity: role('quantity', QUANTITY[type]),
    id: role('id', ID),
    to: role('to', TO),
    from: role('from', FROM),
    due: role('due', DUE),
  };
}

export function headerRater(type: FileType, flags: ColumnFlags): (row: Row) => number {
  const { sku, quantity } = rolesFor(type, flags);
  return (row) => {
    const header = new Header(row);
    const found = [sku, quantity].filter((role) => header.candidates(role).length > 0).length;
    return found === 2 ? FULL_SCORE : found + 1 - 1 / (1 + header.texts.filter(Boolean).length);
  };
}

export function chooseColumns(row: Row, type: FileType, flags: ColumnFlags): Columns {
  const roles = rolesFor(type, flags);
  const header = new Header(
    row,
    Object.values(roles).map(({ flag }) => flag),
  );
  header.requireLegible(Object.values(roles).flatMap(({ ranks }) => ranks));
  return {
    sku: header.require(roles.sku),
    quantity: header.require(roles.quantity),
    id: header.take(roles.id),
    to: header.take(roles.to),
    from: header.take(roles.from),
    due: header.take(roles.due),
  };
}
