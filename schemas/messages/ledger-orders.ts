import { identifier, integer } from '../../runtime/shape';

export const orderMessages = {
  /** Reserves a lot's units of one SKU from shared stock, or none. The ledger replies with `assetsAnswer`. */
  holdAssets: { holdId: identifier, sku: identifier, quantity: integer },
  /** Releases whatever a hold that is not under an order still reserves. */
  releaseAssets: { holdId: identifier, sku: identifier },
};
