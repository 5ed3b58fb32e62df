import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Field } from '../../parts/dialog';
import { useApi } from '../../parts/use-api';

export const UNITS = { type: 'number', step: 0.001, min: 0.001, inputMode: 'decimal' } as const;

const SUGGESTIONS = 8;

/** Suggests the SKUs that start with what has been typed. */
export function SkuField({ label, name, initial }: Readonly<{ label: string; name: string; initial: string }>): VNode {
  const list = useId();
  const [typed, setTyped] = useState(initial);
  const query = { prefix: typed, limit: SUGGESTIONS };
  const { data } = useApi('/v1/catalog', query, { everyMs: false, enabled: typed.trim() !== '' });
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
        {data?.entries.map((entry) => (
          <option key={entry.sku} value={entry.sku}>
            {entry.name}
          </option>
        ))}
      </datalist>
    </div>
  );
}
