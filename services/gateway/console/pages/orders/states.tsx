import type { VNode } from 'preact';
import type { LineState, StateUnits } from '../../../../../schemas/queries/order-states';
import { Badge, type Tone } from '../../parts/badge';
import { number } from '../../parts/format';

const TONES: Readonly<Record<LineState, Tone>> = {
  pending: 'info',
  reserved: 'good',
  backordered: 'warn',
  doubted: 'warn',
  unmatched: 'warn',
  shipped: 'info',
  returned: 'plain',
  cancelled: 'plain',
  expired: 'plain',
  replaced: 'plain',
  rejected: 'bad',
};

export function stateText(state: string): string {
  return state === 'doubted' ? 'in doubt' : state;
}

export function UnitStates({ states }: Readonly<{ states: readonly StateUnits[] }>): VNode {
  return (
    <span class="badges">
      {states.map(({ state, quantity }) => (
        <Badge key={state} tone={TONES[state]}>{`${number(quantity)} ${stateText(state)}`}</Badge>
      ))}
    </span>
  );
}
