import type { EntryChange } from '../../domain/catalog-record';
import { identifier } from '../../runtime/codec/shape';
import { notFound, wrongUsage } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { stockQuery } from '../../schemas/queries/ledger';
import { type Component, writeComponents } from '../../stock-files/catalog/lists';
import { recordAction } from '../actions/actions';
import { requireRunning } from '../running';
import { planChanges, sendPlan } from './change-catalog';
import { checkRequest, type Signature } from './operator';

type Edit = Signature & Readonly<{ sku: string }>;
export type Edited = Readonly<{ sku: string; changed: boolean }>;

/** Makes a code another name for a SKU, or with null, plain stock again. */
export function mapCode(connection: Connection, request: Edit & Readonly<{ sameAs: string | null }>): Promise<Edited> {
  const { sameAs } = request;
  if (sameAs === null) return edit(connection, request, { sameAs }, 'no longer another name');
  return edit(connection, request, { sameAs, components: null, tracked: true }, `another name for ${sameAs}`);
}

/** Replaces a kit's parts. With none, it is plain stock again. */
export function setKit(
  connection: Connection,
  request: Edit & Readonly<{ components: readonly Component[] }>,
): Promise<Edited> {
  const components = [...request.components];
  if (components.length === 0) return edit(connection, request, { components: null }, 'no longer a kit');
  const change = { components, sameAs: null, tracked: true };
  return edit(connection, request, change, `a kit of ${writeComponents(components)}`);
}

/** The rest of the entry stays. A SKU that nothing knows is refused, since a merge into a typing error is not taken back. */
async function edit(connection: Connection, request: Edit, change: EntryChange, detail: string): Promise<Edited> {
  const { sku, by, reason } = checkRequest({ sku: identifier }, request);
  await requireRunning(connection, 'skus');
  const plan = await planChanges(connection, new Map([[sku, change]]));
  const fault = plan.faults.get(sku);
  if (fault) throw wrongUsage(fault);
  if (change.sameAs === sku || change.components?.some((part) => part.sku === sku))
    throw wrongUsage(`${JSON.stringify(sku)} cannot stand for itself`);
  for (const other of plan.unknown) {
    if (!(await connection.queries.ask(stockQuery, other, { sku: other }))?.positions.length)
      throw notFound(`there is no SKU ${JSON.stringify(other)}; check its spelling, or count it first`);
  }
  if (plan.entries.length === 0) return { sku, changed: false };
  await recordAction(connection, { action: 'edit_catalog', subject: sku, detail, by, reason });
  if ((await sendPlan(connection, plan)).length === 0) return { sku, changed: true };
  throw wrongUsage('the catalogue refused it, as it does a kit that would hold itself; its dead letter says why');
}
