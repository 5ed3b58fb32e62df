import { send } from '../test/support/stock-file';

const EBAY = 'Item number,Title,Variation details,Custom label (SKU),Available quantity,Sold quantity';
const ETSY = 'TITLE,CURRENCY_CODE,QUANTITY,VARIATION 1 VALUES,SKU\nSoap,EUR,30,"a,b","11,12"\nDish,EUR,6,,DISH';
const SHOPIFY = 'Handle,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty\ne,EBOOK,,1\nm,MUG,shopify,20';
const SQUARE = 'Token,Item Name,SKU,Current Quantity Quay,New Quantity Quay';

test.each([
  [
    'eBay, with a parent that has a SKU, and a SKU in two listings',
    `${EBAY}\n1,Hat,Size=S;M|Colour=Red,HAT,9,0\n1,Hat,Size=S|Colour=Red,HAT-S,7,1\n2,Tie,,TIE,4,0\n3,Tie,,TIE,3,0`,
    ['HAT-S main 7', 'TIE main 3'],
  ],
  [
    "eBay's template for revising",
    '#INFO,Version=1.0.0\nItem number,Available quantity,Relationship,Relationship details,Custom label (SKU)\n' +
      '1,5,,Size=9,SHOE\n,5,Variation,Size=9,SHOE-9\n2,1,,,LACE',
    ['LACE main 1', 'SHOE-9 main 5'],
  ],
  ['Etsy', ETSY, ['DISH main 6']],
  ['Shopify products', SHOPIFY, ['MUG main 20']],
  [
    'newer Shopify products',
    'URL handle,SKU,Inventory tracker,Inventory quantity\ne,E,,1\nm,M,shopify,2',
    ['M main 2'],
  ],
  [
    'Shopify inventory',
    'SKU,Location,Unavailable (not editable),On hand (current),On hand (new)\nA,x,4,10,\nB,x,1,5,8',
    ['A x 6', 'B x 7'],
  ],
  ['older Shopify inventory', 'Handle,SKU,Location,Unavailable,Committed,Available,On hand\na,A,x,1,2,7,10', ['A x 9']],
  [
    'Amazon FBA by condition',
    'seller-sku\tfulfillment-channel-sku\tasin\tWarehouse-Condition-code\tQuantity Available\n' +
      'A\tX\tB0\tSELLABLE\t17\nA\tX\tB0\tUNSELLABLE\t2',
    ['A amazon-fba 17'],
  ],
  [
    'Amazon listings',
    'item-name\tseller-sku\tquantity\tfulfillment-channel\na\tA\t3\tDEFAULT\nb\tB\t0\tAMAZON_EU',
    ['A main 3'],
  ],
  [
    'WooCommerce',
    'Type,SKU,In stock?,Stock\nvariable,T,1,9\nvariation,T-S,1,6\nvariation,T-M,1,parent',
    ['T-S main 6'],
  ],
  [
    'Magento',
    'sku,product_type,qty,manage_stock,use_config_manage_stock\nA,simple,3,0,1\nB,simple,9,0,0\nC,configurable,5,1,1',
    ['A main 3'],
  ],
  ['Shopware 6', 'id;parent_id;product_number;stock\nb;a;SW1.1;8\na;;SW1;50\nc;;SW2;1', ['SW1.1 main 8', 'SW2 main 1']],
  [
    'PrestaShop products',
    'Product ID;Reference #;Supplier reference #;Quantity;Minimal quantity;Warehouse\n1;A;S;12;1;0',
    ['A main 12'],
  ],
  [
    'PrestaShop stock',
    'Combination ID;Product reference;Combination reference;Physical quantity;Available quantity\n' +
      '0;A;N/A;5;4\n1;B;B-S;3;3\n2;B;N/A;9;9',
    ['A main 5', 'B-S main 3'],
  ],
  ['Square', `${SQUARE},Current Quantity Hill,New Quantity Hill\nt,Jam,A,12,,3,4`, ['A Quay 12', 'A Hill 4']],
  ['Loyverse', 'Handle,SKU,Track stock,In stock [Quay],Low stock [Quay]\na,A,Y,12,1\nb,B,N,0,', ['A Quay 12']],
  ['Lightspeed R-Series', 'System ID,Custom SKU,Manufact. SKU,Item,Qty.\n1,A,M,Jam,12', ['A main 12']],
  [
    'Lightspeed X-Series',
    'handle,sku,composite_sku,composite_quantity,track_inventory,inventory_Quay\na,A,,,1,5\nk,K,A,2,1,2\nb,B,,,0,0',
    ['A Quay 5'],
  ],
  [
    'Zoho',
    'Item Name,SKU,Warehouse Name,Opening Stock,Stock On Hand,Item Type\nJam,A,,3,12,Inventory\nFee,B,,,0,Sales',
    ['A main 12'],
  ],
  [
    'SAP',
    'Material;Plant;Storage Location;Batch;Unrestricted;Blocked\nA;P1;01;b1;1.200,000;5\nA;P1;01;b2;3,000;0\n' +
      'A;P1;02;b1;4,000;0\nA;P2;01;b1;1,000;0\n;P1;;;1.207,000;5',
    ['A P1 1207', 'A P2 1'],
  ],
])('reads %s with no flags', async (_, content, positions) => {
  expect((await send(content)).positions).toEqual(positions);
});

test.each([
  [SHOPIFY, ['EBOOK main null', 'MUG main 20']],
  [ETSY, ['11 main null', '12 main null', 'DISH main 6']],
])('a complete snapshot does not zero what a skipped row names', async (content, positions) => {
  expect((await send(content, { complete: true })).positions).toEqual(positions);
});

test("--warehouse renames an export's only location, but does not take Amazon's stock for ours", async () => {
  const options = { warehouse: 'Leeds' };
  expect((await send(`${SQUARE}\nt,Jam,A,12,`, options)).positions).toEqual(['A Leeds 12']);
  expect((await send('sku,afn-fulfillable-quantity\nA,2', options)).positions).toEqual(['A amazon-fba 2']);
});
