import type { VNode } from 'preact';
import { Action, ActionDialog, type Signed } from '../parts/action';
import { post } from '../parts/api';
import { Field } from '../parts/dialog';
import { day, number } from '../parts/format';

export function DeliveryActions({ deliveryId, incoming }: Readonly<{ deliveryId: string; incoming: number }>): VNode {
  const reschedule = async (signed: Signed, fields: FormData): Promise<string> => {
    await post('/v1/delivery/reschedule', { deliveryId, dueAt: String(fields.get('dueAt')), ...signed });
    return `${deliveryId} has its new date.`;
  };
  const close = async (signed: Signed): Promise<string> => {
    await post('/v1/delivery/close', { deliveryId, ...signed });
    return `${deliveryId} is closed.`;
  };
  return (
    <>
      <Action label="New date" about={`for ${deliveryId}`} primary>
        <ActionDialog title={`When is ${deliveryId} due?`} confirm="Set the date" act={reschedule}>
          <Field label="Due on" name="dueAt" type="date" min={day(Date.now())} />
        </ActionDialog>
      </Action>
      <Action label="Close" about={deliveryId}>
        <ActionDialog title={`Close ${deliveryId}?`} confirm="Close it" danger act={close}>
          <p>
            The {number(incoming)} units that have not arrived are no longer expected. Any that were dispatched count as
            lost.
          </p>
        </ActionDialog>
      </Action>
    </>
  );
}
