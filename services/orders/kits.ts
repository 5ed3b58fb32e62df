/**
 * An order never holds the catalogue. It asks the ledger for a line's own SKU, and if that is a kit, another name or
 * untracked, the ledger answers with the definition. The line keeps those parts, and asks for each of them.
 */
import { sum } from '../../domain/sum';
import { multiply, ONE_UNIT } from '../../runtime/codec/quantity';
import { type Definition, type Part, partsOf } from '../../schemas/messages/definition';
import { MAX_QUANTITY } from '../../schemas/values';
import { entrySize, grow } from './facts/size';
import { type Line, type Order, type PartRequest, type ReservationRequest, UNANSWERED } from './order';
import { stateOfParts } from './request-states';

/** The most that one line takes of a part, so that a full order's lines still add up exactly. */
const MAX_PART_QUANTITY = MAX_QUANTITY / 10_000;

const indexes = new WeakMap<Order['definitions'], Map<string, Part[]>>();

/** What a SKU stands for in this order: no parts if it is untracked, and null if it is plain stock. */
export function partsIn({ definitions }: Order, sku: string): readonly Part[] | null {
  if (definitions.length === 0) return null;
  const index = indexes.get(definitions) ?? new Map(definitions.map((each) => [each.sku, each.parts]));
  indexes.set(definitions, index);
  return index.get(sku) ?? null;
}

export function partsOfLine(order: Order, line: Line): readonly Part[] | null {
  return line.parts ?? partsIn(order, line.sku);
}

/** What a quantity of a line takes of one of its parts. */
export function unitsOfPart(part: Part, quantity: number): number {
  return Math.min(multiply(quantity, part.quantity), MAX_PART_QUANTITY);
}

/** What the ledger is asked for a request. One for plain stock stands for itself. */
export function partRequestsOf(request: ReservationRequest): readonly PartRequest[] {
  return request.parts ?? [request];
}

/** `units` is what the request's open units take of the stocked `sku`. */
type Visit = (asked: PartRequest, sku: string, units: number, request: ReservationRequest) => void;

/** Calls `visit` for everything that the order asks of the ledger. */
export function eachPartRequest(order: Order, visit: Visit): void {
  for (const line of order.lines) eachPartRequestOf(line, visit);
}

export function eachPartRequestOf({ sku, requests }: Pick<Line, 'sku' | 'requests'>, visit: Visit): void {
  for (const request of requests) {
    if (!request.parts) visit(request, sku, request.open, request);
    else
      for (const asked of request.parts) visit(asked, asked.part.sku, unitsOfPart(asked.part, request.open), request);
  }
}

/** Makes a new request ask for its line's parts, if the order knows of any. */
export function askForParts(order: Order, line: Line, request: ReservationRequest): void {
  const parts = partsOfLine(order, line);
  if (parts) setParts(order, request, newPartRequests(order, parts));
}

/** Has the order ask again what a SKU stands for, if it has room for its lines to keep the parts that they have. */
export function forgetDefinition(order: Order, sku: string): boolean {
  const parts = partsIn(order, sku);
  if (!parts) return true;
  const keeping = order.lines.filter((line) => line.sku === sku && line.requests.length > 0 && !line.parts);
  if (!hasRoom(order, parts, keeping.length)) return false;
  for (const line of keeping) line.parts = [...parts];
  order.definitions = order.definitions.filter((each) => each.sku !== sku);
  return true;
}

/** Takes the ledger's word that a SKU has no stock of its own, and that nothing is booked on it for this order. */
export function define(order: Order, sku: string, definition: Definition): void {
  const parts = partsOf(definition);
  // A part may itself have become a kit or a name since its kit was flattened.
  const replacing = (part: Part): Part[] =>
    part.sku === sku ? parts.map((each) => ({ sku: each.sku, quantity: unitsOfPart(each, part.quantity) })) : [part];
  const isNew = partsIn(order, sku) === null;
  const asksFor = (each: Pick<Line, 'parts'>): boolean => each.parts?.some((part) => part.sku === sku) === true;
  const keeping = order.lines.filter(asksFor);
  const holders = keeping.length + order.definitions.filter(asksFor).length + Number(isNew);
  if (holders === 0) return;
  const fits = hasRoom(order, parts, holders);
  for (const line of keeping) line.parts = fits ? (line.parts ?? []).flatMap(replacing) : [];
  const known = isNew ? [...order.definitions, { sku, parts: [{ sku, quantity: ONE_UNIT }] }] : order.definitions;
  order.definitions = known.map((each) =>
    asksFor(each) ? { ...each, parts: fits ? each.parts.flatMap(replacing) : [] } : each,
  );
  for (const line of order.lines) {
    for (const request of line.requests) {
      const moves = request.parts ? request.parts.some(({ part }) => part.sku === sku) : line.sku === sku;
      if (!moves || request.state === 'rejected') continue;
      // The channel has been told that the line stands, so it is not refunded if its parts are short.
      request.firm ||= request.published;
      const asked = request.parts?.flatMap((each) =>
        each.part.sku === sku ? newPartRequests(order, replacing(each.part)) : each,
      );
      setParts(order, request, fits ? (asked ?? newPartRequests(order, parts)) : null);
    }
  }
}

function newPartRequests(order: Order, parts: readonly Part[]): NonNullable<ReservationRequest['parts']> {
  return parts.map((part) => ({ part, id: order.nextRequest++, state: 'asked', ...UNANSWERED }));
}

/** A line whose parts do not fit in the order's row reserves nothing. It is `unmatched`, so that a person hears of it. */
function setParts(order: Order, request: ReservationRequest, asked: ReservationRequest['parts']): void {
  const added = asked?.slice(request.parts?.length ?? 1).map(({ part }) => part);
  const fits = asked && hasRoom(order, added ?? []);
  Object.assign(request, UNANSWERED);
  request.parts = fits ? asked : [];
  request.state = fits ? stateOfParts(asked) : 'unmatched';
}

function hasRoom(order: Order, parts: readonly Part[], times = 1): boolean {
  return grow(order, times * sum(parts, ({ sku }) => entrySize(sku)), { changed: false, faults: [] });
}
