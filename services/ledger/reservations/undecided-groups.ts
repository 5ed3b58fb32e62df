import { isDeepStrictEqual } from 'node:util';
import type { Context } from '../../../domain/service';
import { unitsOf } from '../../../domain/sum';
import { ownId } from '../names/holder';
import {
  type Holder,
  holderKey,
  Queue,
  type Queued,
  type Request,
  requestKey,
  type Tentative,
  tentativeTable,
} from './queue';
import type { Prospects } from './request-rules';

type Group = Holder & Pick<Request, 'groupSince' | 'group'>;

/**
 * A lot, a kit's line, or an order under `cancel-order`, needs all of its SKUs or none. Until it knows which, the units
 * that it has been granted are tentative. Its own service decides, and then confirms or releases them.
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

  /** Sets the units that each of a holder's undecided groups has of a SKU. */
  set(holder: Holder & Pick<Request, 'groupSince'>, all: Tentative['grants']): void {
    const { sku, channel, orderId, groupSince } = holder;
    if (groupSince === null && this.grants.count(sku) === 0) return;
    const key = holderKey(holder);
    const grants = groupSince === null ? [] : all.filter(({ units }) => units > 0);
    if (isDeepStrictEqual(grants, this.grants.get(sku, key)?.grants ?? [])) return;
    if (groupSince === null || grants.length === 0) this.grants.delete(sku, key);
    else this.grants.put(key, { sku, channel, orderId, groupSince, grants, turn: 0 });
    this.changed.add(sku);
  }

  clear(holder: Holder): void {
    this.set({ ...holder, groupSince: null }, []);
  }

  add(request: Group, units: number): void {
    if (request.groupSince === null) return;
    const grants = structuredClone(this.grants.get(request.sku, holderKey(request))?.grants ?? []);
    addGrant(grants, request.group, units);
    this.set(request, grants);
  }

  /** What other groups hold of a request's SKU, those of its own order included. */
  aheadOf(request: Request): Pick<Prospects, 'tentative' | 'behindOlderGroup'> {
    const others = [...this.grants.of(request.sku)]
      .flatMap(({ grants, ...holder }) => grants.map((grant) => ({ ...holder, ...grant })))
      .filter((other) => request.groupSince === null || compare(other, request) !== 0);
    return {
      tentative: unitsOf(others),
      behindOlderGroup: request.groupSince !== null && others.some((other) => compare(other, request) < 0),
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

export function addGrant(grants: Tentative['grants'], group: number, units: number): void {
  const same = grants.findLast((grant) => grant.group === group);
  if (same) same.units += units;
  else grants.push({ group, units });
}

/** Older groups come first. Every partition must rank two groups alike, so equal ages are told apart by name. */
function compare(a: Group, b: Group): number {
  const byName = (x: string, y: string): number => Number(x > y) - Number(x < y);
  const names = byName(a.channel, b.channel) || byName(ownId(a.orderId), ownId(b.orderId));
  return names === 0 ? a.group - b.group : (a.groupSince ?? 0) - (b.groupSince ?? 0) || names;
}
