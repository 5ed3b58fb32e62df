/** Drops case, accents, spaces and punctuation. A question mark stays: "In stock?" is no quantity. */
export function plain(header: string): string {
  return header
    .normalize('NFKD')
    .toLowerCase()
    .replace(/ł/g, 'l')
    .replace(/ß/g, 'ss')
    .replace(/[^\p{L}\p{N}?]/gu, '');
}

function names(...lists: string[]): ReadonlySet<string> {
  return new Set(lists.flatMap((list) => list.split(',').map(plain)));
}

/** Names in ranks. A column of a later rank is used only if the file has none of an earlier one. */
export type Ranks = readonly ReadonlySet<string>[];

export const SKU: Ranks = [
  names(
    'sku, variant sku, seller sku, merchant sku, msku, product sku, item sku, sku code, kod sku, código sku, SKU编码, 商家SKU',
  ),
  names(
    'product number, product code, item code, item number, item no, article number, part number, stock code',
    'kod produktu, kod towaru, indeks, indeks towaru, symbol, symbol towaru, numer katalogowy',
    'referencia, código de producto, código producto, código de artículo, código artículo, código del producto',
    'Artikelnummer, Artikelnr, Art-Nr, Produktnummer',
    '商品编码, 商品编号, 商家编码, 产品编码, 产品编号, 物料编码, 货号',
  ),
  // Shopware 5 calls its SKU the order number.
  names('ordernumber, Bestellnummer, code, kod, código, 编码'),
];

export const QUANTITY: Ranks = [
  names(
    'on hand, on hand (current), quantity on hand, qty on hand, on hand quantity, on hand qty, stock on hand, qoh',
    'physical stock, stan fizyczny, stock físico, Istbestand, physischer Bestand, 实际库存, 在库数量',
    'counted, counted quantity, counted qty, 盘点数量',
  ),
  names(
    'stock, stock quantity, stock qty, stock level, quantity in stock, qty in stock, units in stock, current stock',
    'quantity, qty, inventory, inventory quantity, inventory qty, variant inventory qty, on hand (new)',
    'ilość, stan magazynowy, ilość w magazynie, ilość na stanie, cantidad, existencias, existencia, inventario',
    'Menge, Bestand, Lagerbestand, Lagermenge, Bestandsmenge, 库存数量, 库存, 数量, 库存量, 库存数, 现有库存',
  ),
  names('in stock, units, count, stan, sztuk, na stanie, unidades, Anzahl, Stückzahl, Stück'),
];

/** Beside a warehouse column, one of these names a place inside the warehouse. */
const LOCATION = names('location, location name, location code, lokalizacja, ubicación, Lagerort, Standort, 位置');

export const WAREHOUSE: Ranks = [
  names(
    'warehouse, warehouse name, warehouse code, warehouse id, source code, depot, whse',
    'magazyn, nazwa magazynu, kod magazynu, almacén, bodega, depósito, Lager, Lagername, 仓库, 仓库名称, 仓库编码',
  ),
  LOCATION,
];

export const BIN: Ranks = [
  names(
    'bin, bin name, bin code, bin number, bin location, storage bin, shelf, shelf location, slot',
    'półka, regał, miejsce składowania, estante, estantería, casillero, Lagerplatz, Lagerfach, Fach, Regal',
    '库位, 货位, 仓位, 储位, 货架',
  ),
  LOCATION,
];

export const CHANNEL: Ranks = [names('channel, sales channel, kanał, canal, Kanal, Verkaufskanal, 渠道, 销售渠道')];

/** A unit that may follow the name of a quantity column. */
export const PIECES = /(pcs|pieces|units|szt|uds|unidades|stk|stuck|件|个)$/;

export const TOTAL = names(
  'total, totals, subtotal, grand total, sum, suma, razem, łącznie, ogółem, total general',
  'Summe, Gesamt, Gesamtsumme, Zwischensumme, Ergebnis, Gesamtergebnis, 合计, 总计, 小计',
);
