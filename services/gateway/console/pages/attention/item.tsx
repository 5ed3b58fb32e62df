import './attention.css';
import type { ComponentChildren, VNode } from 'preact';
import { Action, ActionDialog, type Signed } from '../../parts/action';
import { post } from '../../parts/api';
import { counted, time } from '../../parts/format';
import { Link } from '../../parts/links';
import { type Item, Remedies } from './remedies';

const PAGES: Readonly<Record<Item['kind'], (about: Item['about']) => readonly [string, Item['about']]>> = {
  oversold: ({ sku }) => ['sku', { sku }],
  to_cancel: ({ channel, orderId }) => ['order', { channel, orderId }],
  in_doubt: ({ channel, orderId }) => ['order', { channel, orderId }],
  unmatched: ({ sku }) => ['sku', { sku }],
  snapshot: ({ snapshotId }) => ['snapshot', { snapshotId }],
  channel: () => ['channels', {}],
  feed_mismatch: ({ warehouse }) => ['stock', { warehouse }],
  overdue: ({ deliveryId }) => ['delivery', { deliveryId }],
  dead_letters: ({ cause }) => ['dead-letters', { cause }],
};

export function ItemSubject({ item }: Readonly<{ item: Item }>): VNode {
  const [page, query] = PAGES[item.kind](item.about);
  return (
    <Link to={page} query={query}>
      {item.subject}
    </Link>
  );
}

export function ItemRow({ item }: Readonly<{ item: Item }>): VNode {
  const { message, remedy, since, acknowledged } = item;
  return (
    <li class="item">
      <div class="item-text">
        <ItemSubject item={item} />: {message}
        <p class="muted">
          {since && `Since ${time(since)}. `}
          {acknowledged
            ? `Acknowledged by ${acknowledged.by}, ${time(acknowledged.at)}: ${acknowledged.reason}`
            : remedy}{' '}
          {item.kind === 'oversold' && (
            <Link to="orders" query={{ sku: item.about.sku }}>
              See its open orders
            </Link>
          )}
        </p>
      </div>
      <div class="actions">
        <Remedies item={item} />
        {!acknowledged && (
          <Acknowledge label="Acknowledge" about={item.subject} items={[item]}>
            {item.subject}: {message}
          </Acknowledge>
        )}
      </div>
    </li>
  );
}

type AcknowledgeProps = Readonly<{
  label: string;
  about: string;
  items: readonly Item[];
  children?: ComponentChildren;
}>;

export function Acknowledge({ label, about, items, children }: AcknowledgeProps): VNode {
  const act = async (signed: Signed): Promise<string> => {
    const seen = items.map(({ id, size }) => ({ id, size }));
    const { acknowledged } = await post('/v1/attention/acknowledge', { items: seen, ...signed });
    return `Acknowledged ${counted(acknowledged, 'item')}.`;
  };
  return (
    <Action label={label} about={about}>
      <ActionDialog title={`Acknowledge ${counted(items.length, 'item')}?`} confirm="Acknowledge" act={act}>
        {children && <p class="name">{children}</p>}
        <p>
          This mends nothing. An item leaves everyone's open list, and comes back if it gets worse or happens again.
        </p>
      </ActionDialog>
    </Action>
  );
}
