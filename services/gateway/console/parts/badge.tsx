import type { ComponentChildren, VNode } from 'preact';
import { words } from './format';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

const STATES: Readonly<Record<Exclude<Tone, 'plain'>, string>> = {
  good: 'met ok applied sold reserved counted arrived',
  warn: 'held incomplete low_stock count_drift snapshot_held snapshot_suspect unmatched_order backordered unmatched',
  bad: 'missed unavailable stopped failing overdue oversold stranded stranded_reservation channel_stale shipped_unpaid defaulted refused rejected',
  info: 'open pending dispatched receiving surveying applying undoing',
};
const TONES = new Map(Object.entries(STATES).flatMap(([tone, all]) => all.split(' ').map((state) => [state, tone])));

type BadgeProps = Readonly<{ state?: string; tone?: Tone; children?: ComponentChildren }>;

/** The state gives the colour and the words, unless a tone or children do. */
export function Badge({ state = '', tone, children }: BadgeProps): VNode {
  return <span class={`badge ${tone ?? TONES.get(state) ?? 'plain'}`}>{children ?? words(state)}</span>;
}
