import type { VNode } from 'preact';
import { refine, useParameter } from '../parts/address';
import type { Answer } from '../parts/api';
import { Field } from '../parts/dialog';
import { NONE, time, withDueTime, words } from '../parts/format';
import { Card, Heading } from '../parts/layout';
import { Pager } from '../parts/links';
import { type Column, Table } from '../parts/table';
import { Live, SLOW_MS, useApi } from '../parts/use-api';

type Action = Answer<'/v1/actions'>['actions'][number];

const COLUMNS: readonly Column<Action>[] = [
  { heading: 'Time', cell: ({ at }) => time(at) },
  { heading: 'Who', cell: ({ by }) => <span class="name">{by ?? NONE}</span> },
  { heading: 'Action', cell: ({ action }) => words(action) },
  { heading: 'What', cell: whatOf, kind: 'prose' },
  { heading: 'Why', cell: ({ reason }) => reason ?? NONE, kind: 'prose' },
];

function whatOf({ action, subject, detail }: Action): string {
  if (!detail) return subject;
  return `${subject}: ${action === 'reschedule_delivery' ? withDueTime(detail) : detail}`;
}

export function ActionsPage(): VNode {
  const [text, after] = [useParameter('text'), useParameter('after')];
  const query = { text: text?.trim() || undefined, after: after === undefined ? undefined : Number(after) };
  const page = useApi('/v1/actions', query, { everyMs: SLOW_MS });
  return (
    <>
      <Heading title="Who did what" about="What people have asked for, here, through the API or with the command." />
      <div class="filters">
        <Field
          label="Name, SKU, order or reason"
          name="text"
          type="search"
          required={false}
          maxLength={200}
          value={text ?? ''}
          onInput={(event) => refine({ text: event.currentTarget.value || null }, { replace: true })}
        />
      </div>
      <Card>
        <Live of={page}>
          {({ actions, next }) => (
            <>
              <Table
                label="Actions"
                rows={actions}
                rowKey={({ id }) => id}
                columns={COLUMNS}
                empty="No such actions."
              />
              <Pager next={next} />
            </>
          )}
        </Live>
      </Card>
    </>
  );
}
