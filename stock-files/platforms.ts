/** Gives a row's text in the first column that has one of these headers, or null if the file has no such column. */
export type CellByHeader = (headers: string) => string | null;

/** What is particular to one platform's export. Headers are written in lists, with commas between them. */
export type Platform = Readonly<{
  name: string;
  /** The export is known by having one header from each of these lists. */
  knownBy: readonly string[];
  /** These come before the usual names. A `warehouse` of null says that the export has no such column. */
  sku?: string;
  quantity?: string;
  warehouse?: string | null;
  /** Where it is filled in, this is the row's SKU. */
  variantSku?: string;
  /** The warehouse that holds all of the export's stock. */
  heldAt?: string;
  /** Matches the header of each warehouse's quantity column, and captures the warehouse's name. */
  columnPerWarehouse?: RegExp;
  /** The header of a column that is used in place of a quantity column wherever it is filled in. */
  correction?(header: string): string;
  /** Units that are in the quantity, and cannot be sold. */
  unavailable?: string;
  /** The export shows the same stock on several rows, such as one for each listing or price. */
  repeatsRows?: boolean;
  /** Any comma in a SKU's cell separates two SKUs. */
  listsSkus?: boolean;
  /** A row is a parent if another row names its id as its parent. */
  family?: Readonly<{ id: string; parent: string }>;
  /** Why a row is not stock, or false if it is. */
  notStock?(cell: CellByHeader): string | false;
}>;

export const PARENT = 'it is a parent, whose variants have rows of their own';
const UNTRACKED = 'its stock is not tracked';
const FBA_WAREHOUSE = 'amazon-fba';
const TRACKING = 'track stock, track inventory, track quantity';
const SHOPIFY_TRACKER = 'variant inventory tracker, inventory tracker';
const EBAY_SKU = 'custom label (SKU), custom label';
const SAP_MATERIAL = 'material, material number, Materialnummer, MATNR';
const SAP_UNRESTRICTED =
  'unrestricted, unrestricted use, unrestricted stock, unrestricted-use stock, frei verwendbar, libre utilización, LABST';

const is = (pattern: RegExp, text: string | null): boolean => text !== null && pattern.test(text);
const untracked = (cell: CellByHeader): string | false => is(/^(n|no|false|0)$/i, cell(TRACKING)) && UNTRACKED;

/** The first that fits a header is used. */
export const PLATFORMS: readonly Platform[] = [
  {
    name: 'Shopify inventory',
    knownBy: ['on hand (current), on hand (new)'],
    correction: () => 'on hand (new)',
    unavailable: 'unavailable (not editable), unavailable',
    repeatsRows: true,
  },
  { name: 'Shopify inventory', knownBy: ['handle', 'on hand'], unavailable: 'unavailable', repeatsRows: true },
  { name: 'Shopify inventory', knownBy: ['handle', 'HS code', 'COO', 'location'], repeatsRows: true },
  {
    name: 'Shopify inventory',
    knownBy: ['handle', 'HS code', 'COO'],
    // Every column that is not Shopify's own is a location.
    columnPerWarehouse: /^(?!(?:handle|title|option ?\d.*|sku|barcode|hs.?code|coo|variant.+)$)(.+)$/i,
    repeatsRows: true,
  },
  {
    name: 'Shopify products',
    knownBy: [`variant inventory qty, ${SHOPIFY_TRACKER}`],
    repeatsRows: true,
    notStock: (cell) => cell(SHOPIFY_TRACKER) === '' && UNTRACKED,
  },
  {
    // Its merchant column, mfn-fulfillable-quantity, is the availability that Amazon was last sent, and no count.
    name: 'Amazon FBA inventory',
    knownBy: ['afn-fulfillable-quantity, mfn-fulfillable-quantity'],
    quantity: 'afn-fulfillable-quantity',
    heldAt: FBA_WAREHOUSE,
    repeatsRows: true,
  },
  {
    name: 'Amazon FBA inventory',
    knownBy: ['fulfillment-channel-sku, fnsku', 'asin', 'quantity available, available'],
    quantity: 'quantity available, available',
    heldAt: FBA_WAREHOUSE,
    notStock: (cell) => is(/^unsellable$/i, cell('warehouse-condition-code')) && 'its units are unsellable',
  },
  {
    name: 'Amazon listings',
    knownBy: ['seller-sku', 'listing-id, fulfillment-channel, fulfilment-channel'],
    repeatsRows: true,
    notStock: (cell) => is(/^amazon/i, cell('fulfillment-channel, fulfilment-channel')) && 'Amazon holds its stock',
  },
  {
    name: 'eBay listings',
    knownBy: [EBAY_SKU],
    sku: EBAY_SKU,
    quantity: 'available quantity, quantity available',
    warehouse: null,
    repeatsRows: true,
    notStock(cell): string | false {
      const details = cell('variation details, relationship details');
      // A parent lists the values of all of its variations, as in Size=S;M.
      return (cell('relationship') === '' ? Boolean(details) : is(/;[^=;|]*([;|]|$)/, details)) && PARENT;
    },
  },
  { name: 'Etsy listings', knownBy: ['title', 'currency_code', 'quantity'], listsSkus: true, repeatsRows: true },
  {
    name: 'WooCommerce products',
    knownBy: ['type, Typ, tipo, rodzaj', 'in stock?, Vorrätig?, ¿en inventario?, ¿en stock?, w magazynie?'],
    repeatsRows: true,
    notStock: (cell) => is(/^(variable|grouped)/, cell('type, Typ, tipo, rodzaj')) && PARENT,
  },
  {
    name: 'Magento products',
    knownBy: ['store_view_code, attribute_set_code, use_config_manage_stock, is_in_stock', 'qty'],
    repeatsRows: true,
    notStock(cell): string | false {
      if (is(/^(configurable|grouped|bundle)$/, cell('product_type, _type'))) return PARENT;
      return cell('manage_stock') === '0' && cell('use_config_manage_stock') === '0' && UNTRACKED;
    },
  },
  { name: 'Shopware 5', knownBy: ['ordernumber', 'instock'], repeatsRows: true },
  { name: 'Shopware 6', knownBy: ['id', 'parent_id', 'product_number'], family: { id: 'id', parent: 'parent_id' } },
  {
    name: 'PrestaShop stock',
    knownBy: ['product reference', 'combination reference', 'physical quantity'],
    sku: 'product reference',
    variantSku: 'combination reference',
    quantity: 'physical quantity',
    notStock: (cell) =>
      is(/^[1-9]/, cell('combination id')) &&
      is(/^(N\/A)?$/, cell('combination reference')) &&
      'the combination has no reference of its own',
  },
  // Its warehouse column holds an id that is 0 unless advanced stock management is on.
  { name: 'PrestaShop products', knownBy: ['reference', 'minimal quantity'], sku: 'reference', warehouse: null },
  {
    name: 'PrestaShop products',
    knownBy: ['product id, id', 'reference', 'price (tax excl.), base price'],
    sku: 'reference',
  },
  {
    name: 'Square items',
    knownBy: ['token, reference handle, variation name', 'item name'],
    columnPerWarehouse: /^current quantity (.+)$/i,
    quantity: 'current quantity',
    correction: (header) => header.replace(/^current/i, 'new'),
  },
  {
    name: 'Loyverse items',
    knownBy: ['handle', 'track stock'],
    columnPerWarehouse: /^in stock \[(.+)\]$/i,
    notStock: untracked,
  },
  { name: 'Lightspeed R-Series items', knownBy: ['system id', 'custom sku'], sku: 'custom sku' },
  {
    name: 'Lightspeed X-Series products',
    knownBy: ['handle', 'supply_price, retail_price, composite_sku, track_inventory'],
    columnPerWarehouse: /^inventory_(?!(?:quantity|qty|policy|tracker)$)(.+)$/i,
    notStock: (cell) => (cell('composite_sku') ? 'it lists a part of a composite product' : untracked(cell)),
  },
  {
    name: 'Zoho items',
    knownBy: ['item name', 'stock on hand', 'opening stock, item type'],
    notStock: (cell) => (is(/^(sales|purchases)/i, cell('item type')) ? UNTRACKED : untracked(cell)),
  },
  {
    name: 'SAP warehouse stock',
    knownBy: [SAP_MATERIAL, SAP_UNRESTRICTED],
    sku: SAP_MATERIAL,
    quantity: SAP_UNRESTRICTED,
    warehouse: 'plant, Plnt, Werk, centro, WERKS',
  },
  { name: 'items that may be untracked', knownBy: [TRACKING], notStock: untracked },
];
