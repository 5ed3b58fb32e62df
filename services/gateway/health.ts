import type { z } from 'zod';
import { orderHealth } from '../../client/queries/orders';
import { stockHealth } from '../../client/queries/stock-health';
import { AIMS } from '../../domain/aims';
import { hasCode } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { channelHealthQuery } from '../../schemas/queries/channels';
import type { health } from './answers';

type Health = z.output<typeof health>;

/** A service that is down takes only its own measures with it. */
export async function readHealth(connection: Connection): Promise<Health> {
  const [orders, stock, channels] = await Promise.all([
    unlessDown(orderHealth(connection)),
    unlessDown(stockHealth(connection)),
    unlessDown(connection.queries.askAll(channelHealthQuery, {}).then((parts) => parts.flat())),
  ]);
  const seconds = (channels ?? []).flatMap(({ p99LatencyMs: ms }) => (ms === null ? [] : ms / 1000));
  return {
    conflictRate: againstAim(orders, orders?.lines ? orders.conflictRate : null, AIMS.conflictRate),
    syncLatencyP99Seconds: againstAim(
      channels,
      seconds.length > 0 ? Math.max(...seconds) : null,
      AIMS.syncLatencySeconds,
    ),
    strandedReservations: againstAim(orders, orders?.stranded ?? null, AIMS.stranded),
    driftRatio: againstAim(stock, stock?.driftRatio ?? null, AIMS.driftRatio),
    orders,
    stock,
    channels,
  };
}

function againstAim(source: object | null, value: number | null, aim: number): Health['driftRatio'] {
  if (value === null) return { value, aim, state: source ? 'unmeasured' : 'unavailable' };
  return { value, aim, state: value === 0 || value < aim ? 'met' : 'missed' };
}

function unlessDown<T>(answer: Promise<T>): Promise<T | null> {
  return answer.catch((error: unknown) => {
    if (hasCode(error, 'unavailable')) return null;
    throw error;
  });
}
