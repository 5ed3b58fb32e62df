import { sum } from '../../../domain/sum';
import { addTo, groupBy } from '../../../runtime/collections';
import type { DeliveryFact, LineState, MovedUnits } from '../../../schemas/messages/ledger-deliveries';

// What a delivery's facts mean for each of its SKUs. The facts are in the order of their times.

/** What holds for the whole delivery. */
export type Heading = Readonly<Pick<LineState, 'to' | 'dueAt' | 'closedAt'> & { from: string | null }>;
export type Line = Readonly<{ expected: number; state: LineState }>;

/** What one fact says of one SKU. */
type Statement = Readonly<{ fact: DeliveryFact; units: number }>;
type Quantities = ReadonlyMap<string, number>;

export function headingOf(facts: readonly DeliveryFact[]): Heading {
  const announcements = facts.filter(isAnnouncement);
  const to = (announcements.at(-1) ?? facts.at(-1))?.to ?? '';
  // A dispatch with no date keeps the one that was expected.
  const dated = announcements.findLast(({ type, dueAt }) => type === 'expected' || dueAt !== null);
  return {
    to,
    from: facts.findLast(({ from }) => from !== null && from !== to)?.from ?? null,
    dueAt: dated?.dueAt ?? null,
    closedAt: facts.find(({ type }) => type === 'closed')?.movedAt ?? null,
  };
}

export function linesOf(deliveryId: string, facts: readonly DeliveryFact[]): Map<string, Line> {
  const { from, ...heading } = headingOf(facts);
  const statements = statementsOf(facts);
  const dispatches = [
    ...groupBy(
      facts.filter(({ type }) => type === 'dispatched'),
      ({ reference }) => reference,
    ).values(),
  ];
  const newestExpected = facts.findLast(({ type, lines }) => type === 'expected' && lines !== null);
  const dispatchStands = dispatches.some((versions) => (versions.at(-1)?.at ?? 0) >= (newestExpected?.at ?? 0));
  const lines = new Map<string, Line>();
  for (const [sku, own] of statements) {
    const stated = new Map(own.map(({ fact, units }) => [fact, units]));
    const expected = (newestExpected && stated.get(newestExpected)) ?? 0;
    const left = dispatches.flatMap((versions) => departuresOf(versions, stated, from));
    const dispatched = sum(left, ({ units }) => units);
    const receipts = receiptsOf(own);
    // Goods that have arrived have left, even if nobody said so.
    const departures =
      from === null ? [] : dispatches.length > 0 ? left : receipts.map((each) => ({ ...each, warehouse: from }));
    const first = own.find(
      ({ fact, units }) => units > 0 && (from === null ? isAnnouncement(fact) : fact.type === 'dispatched'),
    );
    const announced = from !== null || dispatchStands ? dispatched : expected;
    const since = first?.fact.movedAt ?? 0;
    const state = {
      deliveryId,
      sku,
      ...heading,
      transfer: from !== null,
      announced,
      since,
      dispatched,
      departures,
      receipts,
    };
    lines.set(sku, { expected, state });
  }
  return lines;
}

/** All that a SKU's line depends on, beside what the facts say of that SKU. */
export function outlineOf(facts: readonly DeliveryFact[]): unknown {
  const general = facts.filter(({ type, lines }) => type !== 'received' || !lines);
  return [headingOf(facts), general.map((fact) => ({ ...fact, lines: fact.lines !== null }))];
}

function isAnnouncement({ type }: DeliveryFact): boolean {
  return type === 'expected' || type === 'dispatched';
}

/** Two facts are versions of one dispatch or receipt if they have the same name. */
function nameOf({ type, reference, at }: DeliveryFact): string | number | null {
  return type === 'received' ? (reference ?? at) : reference;
}

function statementsOf(facts: readonly DeliveryFact[]): Map<string, Statement[]> {
  const statements = new Map<string, Statement[]>();
  const resolved = new Map<DeliveryFact, Quantities>();
  for (const fact of facts) {
    if (fact.type === 'closed' || (fact.type === 'expected' && !fact.lines)) continue;
    const quantities = fact.lines ? quantitiesOf(fact) : remainder(facts, resolved, fact);
    resolved.set(fact, quantities);
    for (const [sku, units] of quantities) addTo(statements, sku, { fact, units });
  }
  return statements;
}

function quantitiesOf(fact: DeliveryFact | undefined): Map<string, number> {
  return new Map(fact?.lines?.map(({ sku, quantity }) => [sku, quantity]));
}

/** What a dispatch or receipt with no lines is about: all that had been announced, less the earlier ones. */
function remainder(
  facts: readonly DeliveryFact[],
  earlier: ReadonlyMap<DeliveryFact, Quantities>,
  fact: DeliveryFact,
): Quantities {
  const totalOf = (type: DeliveryFact['type']): Map<string, number> => {
    const others = [...earlier].filter(
      ([other]) => other.type === type && (type !== fact.type || nameOf(other) !== nameOf(fact)),
    );
    const total = new Map<string, number>();
    for (const versions of groupBy(others, ([other]) => nameOf(other)).values()) {
      const standing = type === 'received' ? versions : versions.slice(-1);
      for (const [sku, units] of new Map(standing.flatMap(([, quantities]) => [...quantities])))
        total.set(sku, (total.get(sku) ?? 0) + units);
    }
    return total;
  };
  const announcements = facts.filter((other) => isAnnouncement(other) && other.lines !== null);
  const expected = announcements.filter(({ type }) => type === 'expected');
  // An announcement that is dated later, as an import may be, is better than none.
  const stated =
    expected.findLast(({ at }) => at <= fact.at) ?? (fact.type === 'received' ? announcements : expected)[0];
  const inTransit = fact.type === 'received' && [...earlier.keys()].some(({ type }) => type === 'dispatched');
  const [all, done] = [inTransit ? totalOf('dispatched') : quantitiesOf(stated), totalOf(fact.type)];
  return new Map([...all].map(([sku, units]) => [sku, Math.max(0, units - (done.get(sku) ?? 0))]));
}

/** The newest version of a dispatch stands. Units that it adds left at its own time, and those that it drops never left. */
function departuresOf(
  versions: readonly DeliveryFact[],
  stated: ReadonlyMap<DeliveryFact, number>,
  from: string | null,
): MovedUnits[] {
  const warehouse = versions.at(-1)?.from ?? from ?? '';
  const departures: MovedUnits[] = [];
  for (const fact of versions) {
    let room = stated.get(fact) ?? 0;
    for (const departure of departures) {
      departure.units = Math.min(departure.units, room);
      room -= departure.units;
    }
    if (room > 0) departures.push({ at: fact.movedAt, warehouse, units: room });
  }
  return departures.filter(({ units }) => units > 0);
}

/** Of a receipt's versions that name the SKU, the newest stands, at the time of the first. */
function receiptsOf(statements: readonly Statement[]): MovedUnits[] {
  const received = statements.filter(({ fact }) => fact.type === 'received');
  return [...groupBy(received, ({ fact }) => nameOf(fact)).values()].flatMap((versions) => {
    const [first, newest] = [versions[0], versions.at(-1)];
    return first && newest?.units ? [{ at: first.fact.movedAt, warehouse: newest.fact.to, units: newest.units }] : [];
  });
}
