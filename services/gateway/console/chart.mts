import type { Answer } from './api.mjs';
import { type Child, el, svg } from './dom.mjs';
import { number, time } from './format.mjs';

type Point = Answer<'series'>['points'][number];

const GRID_STEPS = 4;
/** The newest level runs on to the right edge, so that it can be seen. */
const LAST_X = 96;

export function legend(): Child {
  return el('div', 'legend', el('i', 'key available'), 'On hand', el('i', 'key reserved'), 'Reserved');
}

/** A step chart. The plot stretches to any width, and the labels are HTML so that they do not. */
export function chart(points: readonly Point[]): Child {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return el('p', 'empty', 'Nothing has been booked.');
  const values = points.flatMap(({ onHand, reserved }) => [onHand, reserved]);
  const [least, most] = [Math.min(0, ...values), Math.max(1, ...values)];
  const step = roundStep((most - least) / GRID_STEPS);
  const [bottom, top] = [Math.floor(least / step) * step, (Math.floor(most / step) + 1) * step];
  const ticks = Array.from({ length: (top - bottom) / step + 1 }, (_, index) => top - index * step);
  const [start, end] = [Date.parse(first.bookedAt), Date.parse(last.bookedAt)];
  const x = ({ bookedAt }: Point): number => (LAST_X * (Date.parse(bookedAt) - start)) / (end - start || 1);
  const y = (value: number): number => (100 * (top - value)) / (top - bottom);
  const line = (field: 'onHand' | 'reserved'): string =>
    `M0 ${y(first[field])}${points.map((point) => `H${x(point)}V${y(point[field])}`).join('')}H100`;
  const summary = (point: Point): string =>
    `${time(point.bookedAt)}: ${number(point.onHand)} on hand, ${number(point.reserved)} reserved`;
  // Each strip covers those before it from its own time on, so the pointer finds the level that held there.
  const strip = (point: Point): Child =>
    svg('rect', { x: x(point), width: 100 - x(point), height: 100 }, svg('title', {}, summary(point)));
  const plot = svg(
    'svg',
    { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': summary(last) },
    svg('path', { class: 'grid', d: ticks.map((tick) => `M0 ${y(tick)}H100`).join('') }),
    svg('path', { class: 'area', d: `${line('onHand')}V${y(0)}H0` }),
    svg('path', { class: 'reserved', d: line('reserved') }),
    svg('path', { class: 'available', d: line('onHand') }),
    points.map(strip),
  );
  const axis = (name: string, labels: string[]): Child =>
    el('div', name, ...labels.map((text) => el('span', '', text)));
  return el('div', 'chart', axis('y', ticks.map(number)), plot, axis('x', [time(start), time(end)]));
}

function roundStep(rough: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
  return power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
}
