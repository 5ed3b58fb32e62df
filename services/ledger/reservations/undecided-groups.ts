import type { Context } from '../../../domain/service';
import { sum } from '../../../domain/sum';
import { holderKey, Queue, type Queued, type Request, requestKey, type Tentative, tentativeTable } from './queue';
import type { Prospects } from './request-rules';

type Group = Pick<Request, 'sku' | 'channel' | 'orderId' | 'groupSince'>;

/**
 * A lot, or an order under `cancel-order`, needs all of its SKUs or none. Until it knows which, the units that it has
 * been granted are tentative. Its own service decides, and then confirms or releases them.
 */
export class UndecidedGroups {
  readonly grants: Queue<Tentative>;
  private readonly changed = new Set<string>();

  constructor(
    context: Context,
    private readonly parked: Queue<Queued>,
  ) {
    this.grants = new Queue(context, tentativeTable);
  }

  /** Sets the units that a group holds of a SKU. Once it is decided, none of them is tentative. */
  set(group: Group, units: number): void {
    const { sku, channel, orderId, groupSince } = group;
    if (groupSince === null && this.grants.count(sku) === 0) return;
    const key = holderKey(group);
    if ((groupSince === null ? 0 : units) === (this.grants.get(sku, key)?.units ?? 0)) return;
    if (groupSince === null || units === 0) this.grants.delete(sku, key);
    else this.grants.put(key, { sku, channel, orderId, groupSince, units, turn: 0 });
    this.changed.add(sku);
  }

  add(group: Group, units: number): void {
    if (group.groupSince !== null) this.set(group, units + (this.grants.get(group.sku, holderKey(group))?.units ?? 0));
  }

  /** What other groups hold of a request's SKU. */
  aheadOf(request: Request): Pick<Prospects, 'tentative' | 'behindOlderGroup'> {
    const others = [...this.grants.of(request.sku)].filter((grant) => holderKey(grant) !== holderKey(request));
    return {
      tentative: sum(others, ({ units }) => units),
      behindOlderGroup: others.some((other) => isOlder(other, request)),
    };
  }

  /** Makes due again the requests that were blocked by grants which have since changed. */
  unblock(): void {
    for (const sku of this.changed) {
      for (const request of this.parked.of(sku)) {
        if (request.blocked) this.parked.put(requestKey(request), { ...request, blocked: false });
      }
    }
    this.changed.clear();
  }
}

/** Every partition must rank two groups alike, so equal ages are told apart by name. */
function isOlder(other: Tentative, { groupSince, channel, orderId }: Request): boolean {
  if (groupSince === null || other.groupSince !== groupSince)
    return groupSince !== null && other.groupSince < groupSince;
  return other.channel === channel ? other.orderId < orderId : other.channel < channel;
}
