import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Action, ActionDialog, type Signed } from '../../parts/action';
import { type Answer, get, post } from '../../parts/api';
import { SLOW_MS, useApi } from '../../parts/use-api';
import { CauseActions } from '../dead-letters/closing';
import { DeliveryActions } from '../delivery-actions';
import { AdjustDialog, CountDialog, MapCodeDialog } from '../sku/dialogs';
import { SnapshotActions } from '../snapshots/decisions';

const SUGGESTION_MS = 1500;

export type Item = Answer<'/v1/attention'>['groups'][number]['items'][number];
type Props = Readonly<{ item: Item }>;

/** The buttons for what the console itself can do about an item. */
export function Remedies({ item }: Props): VNode | null {
  const { kind, about } = item;
  const { sku = '' } = about;
  const count = (
    <Action label="Count" about={sku} primary={kind === 'oversold'}>
      <CountDialog sku={sku} />
    </Action>
  );
  switch (kind) {
    case 'oversold':
      return (
        <>
          {count}
          <Action label="Adjust" about={sku}>
            <AdjustDialog sku={sku} />
          </Action>
        </>
      );
    case 'unmatched':
      return (
        <>
          <Action label="Map" about={sku} primary>
            <MapToLikeliest sku={sku} />
          </Action>
          {count}
        </>
      );
    case 'in_doubt':
      return <Verdicts item={item} />;
    case 'snapshot':
      return <SnapshotDecisions item={item} />;
    case 'overdue':
      return <DeliveryActions deliveryId={item.subject} incoming={item.size} />;
    case 'dead_letters':
      return item.letters ? <CauseActions cause={item.letters} /> : null;
    case 'to_cancel':
    case 'channel':
    case 'feed_mismatch':
      return null;
  }
}

/** Finding the likeliest SKU reads the whole catalogue, so it is asked for only now, and not waited for long. */
function MapToLikeliest({ sku }: Readonly<{ sku: string }>): VNode | null {
  const [likeliest, setLikeliest] = useState<string | null>();
  useEffect(() => {
    get('/v1/skus/unmatched', {}, AbortSignal.timeout(SUGGESTION_MS)).then(
      ({ skus }) => setLikeliest(skus.find((each) => each.sku === sku)?.likeliest ?? null),
      () => setLikeliest(null),
    );
  }, [sku]);
  return likeliest === undefined ? null : <MapCodeDialog sku={sku} likeliest={likeliest} />;
}

function Verdicts({ item: { subject, size, about } }: Props): VNode {
  const { channel = '', orderId = '', lineId, sku } = about;
  const decide =
    (verdict: 'keep' | 'reject', done: string) =>
    async (signed: Signed): Promise<string> => {
      await post(`/v1/order/${verdict}`, { channel, orderId, lineId, ...signed });
      return done;
    };
  return (
    <>
      <Action label="Keep" about={`${subject}, line ${lineId}`}>
        <ActionDialog title={`Keep ${size} of ${sku}?`} confirm="Keep" act={decide('keep', 'The line stays.')}>
          <p>The line stays backordered, and nobody is refunded.</p>
        </ActionDialog>
      </Action>
      <Action label="Reject" about={`${subject}, line ${lineId}`}>
        <ActionDialog
          title={`Reject ${size} of ${sku}?`}
          confirm="Reject"
          danger
          act={decide('reject', 'The line is rejected.')}
        >
          <p>{channel} is told to cancel and refund the line. This cannot be taken back.</p>
        </ActionDialog>
      </Action>
    </>
  );
}

function SnapshotDecisions({ item: { about } }: Props): VNode | null {
  const { snapshotId, warehouse, channel = null } = about;
  const places = useApi('/v1/snapshots', { snapshotId }, { everyMs: SLOW_MS }).data?.snapshots;
  const snapshot = places?.find((each) => each.warehouse === warehouse && each.channel === channel);
  return snapshot ? <SnapshotActions snapshot={snapshot} /> : null;
}
