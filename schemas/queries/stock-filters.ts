export const STOCK_STATES = ['out', 'low', 'negative', 'oversold', 'hidden', 'unmatched'] as const;
export type StockState = (typeof STOCK_STATES)[number];

export const STOCK_SORTS = ['sku', 'onHand', 'reserved', 'free'] as const;
export type StockSort = (typeof STOCK_SORTS)[number];
