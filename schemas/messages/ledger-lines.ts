import { identifier, type Variants } from '../../runtime/codec/shape';

const orderAndSku = { channel: identifier, orderId: identifier, sku: identifier };

export const lineMessages = {
  /** Moves what an order reserves of shared stock to one warehouse, if that has it all. The reply is `reservedIn`. */
  route: { ...orderAndSku, warehouse: identifier },
  /** Asks which goods a SKU stands for. The reply is `lookedUp`. */
  lookUp: orderAndSku,
};
export type LineMessage<T extends keyof typeof lineMessages> = Extract<Variants<typeof lineMessages>, { type: T }>;
