import { names, type Ranks } from './header';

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

/** A unit that may follow the name of a quantity column. */
const PIECES = ['', ...names('pcs, pieces, units, szt, uds, unidades, Stk, Stück, 件, 个')];

export const QUANTITY: Ranks = [
  names(
    'on hand, on hand (current), quantity on hand, qty on hand, on hand quantity, on hand qty, stock on hand, qoh',
    'physical stock, stan fizyczny, stock físico, Istbestand, physischer Bestand, 实际库存, 在库数量',
    'counted, counted quantity, counted qty, 盘点数量, lot quantity, lot qty, bin quantity, bin qty',
  ),
  names(
    'stock, stock quantity, stock qty, stock level, quantity in stock, qty in stock, units in stock, current stock',
    'quantity, qty, inventory, inventory quantity, inventory qty, variant inventory qty, on hand (new)',
    'ilość, stan magazynowy, ilość w magazynie, ilość na stanie, cantidad, existencias, existencia, inventario',
    'Menge, Bestand, Lagerbestand, Lagermenge, Bestandsmenge, 库存数量, 库存, 数量, 库存量, 库存数, 现有库存',
  ),
  names('in stock, units, count, stan, sztuk, na stanie, unidades, Anzahl, Stückzahl, Stück'),
].map((rank) => new Set([...rank].flatMap((name) => PIECES.map((unit) => name + unit))));

/** Beside a warehouse column, one of these names a place inside the warehouse. */
const LOCATION = names('location, location name, location code, lokalizacja, ubicación, Lagerort, Standort, 位置');

export const WAREHOUSE: Ranks = [
  names(
    'warehouse, warehouse name, warehouse code, warehouse id, source code, depot, whse',
    'magazyn, nazwa magazynu, kod magazynu, almacén, bodega, depósito, Lager, Lagername, 仓库, 仓库名称, 仓库编码',
  ),
  LOCATION,
];

export const BIN = names(
  'bin, bin name, bin code, bin number, bin location, storage bin, shelf, shelf location, slot',
  'półka, regał, miejsce składowania, estante, estantería, casillero, Lagerplatz, Lagerfach, Fach, Regal',
  '库位, 货位, 仓位, 储位, 货架',
  'storage location, stor. loc., SLoc, LGORT, LOrt, almacén, Alm.',
  ...LOCATION,
);

export const LOT = names(
  'lot, lot number, lot no, lot code, lot id, lot/serial number, lot/serial, batch, batch number, batch no, batch code',
  'batch id, batch num, batch/lot, lot/batch, serial, serial number, serial no, pallet, pallet id, LPN, license plate, SSCC',
  'expiry, expiry date, expiration, expiration date, exp date, best before, best before date, use by',
  'partia, numer partii, nr partii, seria, data ważności, lote, número de lote, caducidad, fecha de caducidad',
  'Charge, Chargennummer, Chargen-Nr, CHARG, Seriennummer, MHD, 批次, 批号, 批次号, 序列号, 有效期',
);

export const CHANNEL: Ranks = [names('channel, sales channel, kanał, canal, Kanal, Verkaufskanal, 渠道, 销售渠道')];

/** Columns that describe a product, and so do not make two rows with one quantity different stock. */
export const DESCRIPTION =
  /^(product|item)?(name|title|description|category|categories|brand|image.*|tags|language|url|price.*|.*price)$|^(nazwa|cena|nombre|descripcion|precio|bezeichnung|preis|名称|商品名称)$/;
