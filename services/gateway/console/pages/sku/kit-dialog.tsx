import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { ActionDialog, type Signed } from '../../parts/action';
import { randomId } from '../../parts/address';
import { post } from '../../parts/api';
import { Field } from '../../parts/dialog';
import { counted, number } from '../../parts/format';
import { Note } from '../../parts/layout';
import { SkuField, UNITS } from './fields';

type Part = Readonly<{ sku: string; quantity: number }>;
type Props = Readonly<{
  sku: string;
  /** As the catalogue has them, and not flattened, so that a kit inside it stays one. */
  components: readonly Part[];
  onHand: number;
}>;

const BLANK: Part = { sku: '', quantity: 1 };

export function KitDialog({ sku, components, onHand }: Props): VNode {
  const keyed = (part: Part): Part & { key: string } => ({ ...part, key: randomId() });
  const [rows, setRows] = useState(() => (components.length > 0 ? components : [BLANK]).map(keyed));
  const adding = useRef<HTMLButtonElement>(null);
  const remove = (key: string): void => {
    setRows(rows.filter((row) => row.key !== key));
    adding.current?.focus();
  };
  const save = async (signed: Signed, fields: FormData): Promise<string> => {
    const quantities = fields.getAll('quantity').map(Number);
    const parts = fields.getAll('part').map((part, index) => ({ sku: String(part), quantity: quantities[index] ?? 0 }));
    await post('/v1/catalog/kit', { sku, components: parts, ...signed });
    return parts.length > 0 ? `${sku} is a kit of ${counted(parts.length, 'part')}.` : `${sku} is no longer a kit.`;
  };
  return (
    <ActionDialog title={`The parts of ${sku}`} confirm="Save" act={save}>
      {rows.map((row, index) => (
        <div key={row.key} class="kit-part">
          <SkuField label={`Part ${index + 1}`} name="part" initial={row.sku} />
          <Field
            label="Quantity"
            aria-label={`Quantity of part ${index + 1}`}
            name="quantity"
            defaultValue={row.quantity}
            {...UNITS}
          />
          <button type="button" aria-label={`Remove part ${index + 1}`} onClick={() => remove(row.key)}>
            ×
          </button>
        </div>
      ))}
      <div>
        <button ref={adding} type="button" onClick={() => setRows([...rows, keyed(BLANK)])}>
          Add a part
        </button>
      </div>
      {rows.length === 0 && <Note>With no parts, it is plain stock.</Note>}
      {rows.length > 0 && onHand !== 0 && (
        <Note tone="warn">
          A kit has no stock of its own, so its {number(onHand)} on hand will no longer be offered.
        </Note>
      )}
    </ActionDialog>
  );
}
