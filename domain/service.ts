import type * as runtime from '../runtime/service';
import { type Alert, alerts } from '../schemas/topics/outbound';
import type { Settings } from './settings';

/** The runtime's types, with Stockline's settings filled in. */
export type Service = runtime.Service<Settings>;
export type Processor<M> = runtime.Processor<Settings, M>;
export type Context = runtime.Context<Settings>;
export type MessageContext = runtime.MessageContext<Settings>;
export type Environment = runtime.Environment<Settings>;

export type Concern = Partial<Pick<Alert, 'sku' | 'warehouse' | 'channel' | 'orderId' | 'lotId' | 'snapshotId'>>;

export const NO_CONCERN = { sku: null, warehouse: null, channel: null, orderId: null, lotId: null, snapshotId: null };

export function raise(context: Context, kind: Alert['kind'], message: string, concern: Concern): void {
  context.emit(alerts, { id: context.nextId(), kind, raisedAt: context.now, message, ...NO_CONCERN, ...concern });
}
