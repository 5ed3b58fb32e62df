import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Field } from '../../parts/dialog';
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
