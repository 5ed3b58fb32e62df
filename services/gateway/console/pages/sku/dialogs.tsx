import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ActionDialog, type Signed } from '../../parts/action';
import { randomId } from '../../parts/address';
import { type Answer, post, type Result } from '../../parts/api';
import { Choice, Field } from '../../parts/dialog';
import { number, place } from '../../parts/format';
import { Note } from '../../parts/layout';
import { useApi } from '../../parts/use-api';
import { SkuField, UNITS, WarehouseField } from './fields';

type Position = Answer<'/v1/explanation'>['positions'][number];
type Props = Readonly<{ sku: string; warehouse?: string }>;

const ELSEWHERE = 'elsewhere';

export function CountDialog({ sku, warehouse }: Props): VNode {
  const count = async (signed: Signed, fields: FormData): Promise<string> => {
    const quantity = Number(fields.get('quantity'));
    const result = await post('/v1/stock/count', { sku, ...placeIn(fields), quantity, ...signed });
    if (!result.accepted) throw new Error('something newer is booked, so the count was not accepted');
    return [describe(result), result.warning].filter(Boolean).join(' ');
  };
  return (
    <ActionDialog title={`Count ${sku}`} confirm="Count" act={count}>
      <PlaceFields sku={sku} warehouse={warehouse} mayOpen />
      <Field label="Units on the shelf" name="quantity" hint="Reserved units included." {...UNITS} min={0} />
    </ActionDialog>
  );
}

export function AdjustDialog({ sku, warehouse }: Props): VNode {
  const [dialogId] = useState(randomId);
  const adjust = async (signed: Signed, fields: FormData): Promise<string> => {
    const delta = Number(fields.get('direction')) * Number(fields.get('units'));
    // A second try after a lost answer must count once.
    return describe(await post('/v1/stock/adjust', { sku, ...placeIn(fields), delta, id: dialogId, ...signed }));
  };
  return (
    <ActionDialog title={`Adjust ${sku}`} confirm="Adjust" act={adjust}>
      <PlaceFields sku={sku} warehouse={warehouse} />
      <div class="field-pair">
        <Choice
          label="Change"
          name="direction"
          options={[
            ['-1', 'Take off'],
            ['1', 'Add'],
          ]}
        />
        <Field label="Units" name="units" {...UNITS} />
      </div>
    </ActionDialog>
  );
}

export function MapCodeDialog({ sku, likeliest }: Readonly<{ sku: string; likeliest?: string | null }>): VNode {
  const map = async (signed: Signed, fields: FormData): Promise<string> => {
    const sameAs = String(fields.get('sameAs'));
    await post('/v1/catalog/map', { sku, sameAs, ...signed });
    return `${sku} is now another name for ${sameAs}.`;
  };
  return (
    <ActionDialog title={`Map ${sku} to a SKU`} confirm="Map" act={map}>
      <SkuField label="It is another name for" name="sameAs" initial={likeliest ?? ''} />
      <Note tone="warn">Any stock and open orders of this code merge into that SKU. A merge is not taken back.</Note>
    </ActionDialog>
  );
}

/** The warehouse is never guessed where there are several, because a count in the wrong one makes stock. */
function PlaceFields({ sku, warehouse, mayOpen }: Props & Readonly<{ mayOpen?: boolean }>): VNode {
  const own = useApi('/v1/explanation', { sku });
  const { definition } = own.data ?? {};
  const holder = useApi('/v1/explanation', { sku: definition?.type === 'name' ? definition.sku : sku });
  const [picked, setPicked] = useState<string>();
  const positions = holder.data?.positions ?? [];
  const likely = positions.filter((position) => position.warehouse === (warehouse ?? position.warehouse));
  const unstocked = mayOpen && positions.length === 0 && (holder.data || holder.error) ? ELSEWHERE : '';
  const chosen = picked ?? (likely[0] && likely.length === 1 ? keyOf(likely[0]) : unstocked);
  const options = positions.map((at) => [keyOf(at), `${place(at)}: ${number(at.onHand)} on hand`] as const);
  return (
    <>
      <Choice
        label="Warehouse"
        name="place"
        required
        value={chosen}
        onChange={(event) => setPicked(event.currentTarget.value)}
        options={[
          ['', 'Choose…'],
          ...options,
          ...(mayOpen ? [[ELSEWHERE, 'A warehouse that has none yet'] as const] : []),
        ]}
      />
      {chosen === ELSEWHERE && <WarehouseField initial={warehouse ?? ''} />}
    </>
  );
}

function keyOf({ warehouse, channel }: Position): string {
  return JSON.stringify({ warehouse, channel: channel ?? undefined });
}

function placeIn(fields: FormData): Readonly<{ warehouse: string; channel?: string }> {
  const chosen = String(fields.get('place'));
  return chosen === ELSEWHERE ? { warehouse: String(fields.get('warehouse')).trim() } : JSON.parse(chosen);
}

function describe({ sku, onHandBefore, onHand, ...where }: Result<'/v1/stock/adjust'>): string {
  const change = onHand === onHandBefore ? 'stays at' : `went from ${number(onHandBefore)} to`;
  return `${sku} in ${place(where)}: on hand ${change} ${number(onHand)}.`;
}
