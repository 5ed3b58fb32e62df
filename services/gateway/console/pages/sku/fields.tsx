import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { nearestName } from '../../../../../domain/likeness';
import { Field } from '../../parts/dialog';
import { Note } from '../../parts/layout';
import { useApi } from '../../parts/use-api';

export const UNITS = { type: 'number', step: 0.001, min: 0.001, inputMode: 'decimal' } as const;

const SUGGESTIONS = 8;

/** Suggests the SKUs whose code or name has what has been typed. */
export function SkuField({ label, name, initial }: Readonly<{ label: string; name: string; initial: string }>): VNode {
  const list = useId();
  const [typed, setTyped] = useState(initial);
  const query = { q: typed, limit: SUGGESTIONS };
  const { data } = useApi('/v1/search', query, { everyMs: false, enabled: typed.trim() !== '' });
  return (
    <div>
      <Field
        label={label}
        name={name}
        list={list}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <datalist id={list}>
        {data?.skus.map((entry) => (
          <option key={entry.sku} value={entry.sku}>
            {entry.name}
          </option>
        ))}
      </datalist>
    </div>
  );
}

/** Suggests the warehouses in the book, and points out any other name, because a count under a mistyped one makes stock. */
export function WarehouseField({ initial }: Readonly<{ initial: string }>): VNode {
  const list = useId();
  const [typed, setTyped] = useState(initial);
  const known = useApi('/v1/search/stock', { limit: 1 }, { everyMs: false }).data?.warehouses ?? [];
  const name = typed.trim();
  const isNew = name !== '' && known.length > 0 && !known.includes(name);
  const near = nearestName(name, known);
  return (
    <div>
      <Field
        label="Name of the warehouse"
        name="warehouse"
        list={list}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <datalist id={list}>
        {known.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      {isNew && (
        <Note tone="warn">
          No stock is booked under "{name}" yet.{near !== null && ` Did you mean "${near}"?`}
        </Note>
      )}
    </div>
  );
}
