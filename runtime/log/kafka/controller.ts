import type { Cluster } from './cluster';
import type { Work } from './connections';
import { type BrokerRefusal, isRefusal } from './failures';

export const ADMIN_TIMEOUT_MS = 10_000;

export async function atController<Answer>(cluster: Cluster, work: Work<Answer>): Promise<Answer> {
  const { brokers, controller } = await cluster.refresh([]);
  const address = brokers.get(controller);
  if (!address) throw new Error('the cluster has no controller');
  return cluster.connections.use(address, 'admin', work);
}

/** Resolves with null, or with the controller's refusal if it has one of these codes. */
export function tryAtController(
  cluster: Cluster,
  action: string,
  codes: readonly number[],
  work: Work<void>,
): Promise<BrokerRefusal | null> {
  return cluster.retry(action, () =>
    atController(cluster, work).then(
      () => null,
      (error: unknown) => (isRefusal(error, ...codes) ? error : Promise.reject(error)),
    ),
  );
}
