import type { ComponentProps, TargetedSubmitEvent, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { refine } from '../../parts/address';
import { Choice, Field } from '../../parts/dialog';
import { day } from '../../parts/format';
import { refresh } from '../../parts/use-api';
import { type Asking, FILTERS, type Filter } from './report';

const MONTHS = 24;
const DATES = 'dates';
const monthNames = new Intl.DateTimeFormat('en-GB', { month: 'long', year: 'numeric', timeZone: 'UTC' });

const FIELDS: Record<Filter, ComponentProps<typeof Field>> = {
  prefix: { name: 'prefix', label: 'SKU starts with' },
  warehouse: { name: 'warehouse', label: 'Warehouse' },
  closeAfter: {
    name: 'closeAfter',
    label: 'Close after days',
    type: 'number',
    min: 0,
    max: 3650,
    placeholder: 'never',
  },
  days: { name: 'days', label: 'Days to last', type: 'number', min: 1, max: 3650, placeholder: '30' },
};

function recentMonths(): [value: string, text: string][] {
  const [year = 0, month = 0] = day(Date.now()).split('-').map(Number);
  return Array.from({ length: MONTHS }, (_, back) => {
    const first = new Date(Date.UTC(year, month - 1 - back));
    return [first.toISOString().slice(0, 7), monthNames.format(first)];
  });
}

/** Nothing is asked for until it is sent, because a report can take seconds. */
export function Filters({ name, query }: Asking): VNode {
  const form = useRef<HTMLFormElement>(null);
  const asked = query.from ? DATES : (query.month ?? '');
  const [period, setPeriod] = useState(asked);
  // Back and the tabs change the address under the form.
  useEffect(() => {
    setPeriod(asked);
    for (const input of form.current?.querySelectorAll('input') ?? []) input.value = input.defaultValue;
  }, [asked, JSON.stringify(query)]);
  const send = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const address = location.hash;
    const typed = [...new FormData(event.currentTarget)].map(([field, value]) => [field, String(value).trim() || null]);
    refine({ from: null, to: null, month: period === DATES ? null : period || null, ...Object.fromEntries(typed) });
    if (location.hash === address) void refresh();
  };
  const usual = name === 'reorder' ? 'The last 30 days' : 'This month';
  return (
    <form ref={form} class="filters" aria-label="Period and filters" onSubmit={send}>
      <Choice
        label="Period"
        value={period}
        onChange={({ currentTarget }) => setPeriod(currentTarget.value)}
        options={[['', usual], [DATES, 'Between two dates'], ...recentMonths()]}
      />
      {period === DATES && (
        <>
          <Field label="First day" name="from" type="date" defaultValue={query.from} />
          <Field label="Last day" name="to" type="date" required={false} defaultValue={query.to} />
        </>
      )}
      {FILTERS[name].map((field) => (
        <Field key={field} required={false} defaultValue={query[field] ?? ''} {...FIELDS[field]} />
      ))}
      <button type="submit" class="primary">
        Show
      </button>
    </form>
  );
}
