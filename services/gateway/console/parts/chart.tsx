import 'uplot/dist/uPlot.min.css';
import './chart.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { NONE, number, time, timeZone } from './format';

export type Line = Readonly<{
  label: string;
  /** A variable of the theme, such as `--accent`. */
  colour: string;
  values: readonly number[];
  /** Drawn as a band around the line, so that a brief dip or peak within one period is seen. */
  range?: Readonly<{ lows: readonly number[]; highs: readonly number[] }>;
}>;

type ChartProps = Readonly<{
  /** What the picture shows, for someone who cannot see it. */
  summary: string;
  /** In milliseconds. Each value holds from its time until the next. */
  times: readonly number[];
  lines: readonly Line[];
}>;

const HEIGHT = 220;
const WHOLE_STEPS = Array.from({ length: 13 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const [MINUTE, DAY] = [60_000, 86_400_000];

/** Levels over time, as steps. The scale always includes 0. */
export function Chart({ summary, times, lines }: ChartProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const columns = lines.flatMap(({ values, range }) => (range ? [values, range.highs, range.lows] : [values]));
  const data = [times, ...columns] as uPlot.AlignedData;
  // New data goes to the same plot, which keeps its cursor.
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return undefined;
    const made = new uPlot(optionsOf(element, lines), data, element);
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    plot.current = made;
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [lines.map(({ label }) => label).join(), timeZone()]);
  useLayoutEffect(() => plot.current?.setData(data));
  return <div class="chart" ref={frame} role="img" aria-label={summary} />;
}

function optionsOf(element: HTMLElement, lines: readonly Line[]): uPlot.Options {
  // A canvas cannot read the theme's variables, so the browser resolves each here.
  const resolved = (colour: string, percent = 100): string => {
    element.style.outlineColor = `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;
    return getComputedStyle(element).outlineColor;
  };
  const steps = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
  const value = (_: uPlot, units: number | null): string => (units === null ? NONE : number(units));
  const series: uPlot.Series[] = [{ label: 'Time', value: (_, at) => time(at) }];
  const bands: uPlot.Band[] = [];
  for (const { label, colour, range } of lines) {
    series.push({ ...steps, value, label, stroke: resolved(colour), width: 2 });
    if (!range) continue;
    bands.push({ series: [series.length, series.length + 1], fill: resolved(colour, 22) });
    for (const end of ['High', 'Low'])
      series.push({ ...steps, value, label: end, stroke: resolved(colour, 60), width: 2 });
  }
  const axis = { stroke: resolved('--muted'), font: '11px system-ui', ticks: { show: false } };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    ms: 1,
    tzDate: (at) => uPlot.tzDate(new Date(at), timeZone()),
    series,
    bands,
    cursor: { drag: { x: false }, y: false },
    scales: {
      // With no margin, a dip at the very start would pass for the axis.
      x: { range: (_, first, last) => [first - (last - first) / 50, last] },
      y: { range: (_, least, most) => [Math.min(0, least * 1.08), Math.max(1, most * 1.08)] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        space: 80,
        values: (_, ticks, _axis, _space, step) => ticks.map(tickFormat(step).format),
      },
      {
        ...axis,
        grid: { stroke: resolved('--line'), width: 1 },
        incrs: WHOLE_STEPS,
        values: (_, ticks) => ticks.map(number),
      },
    ],
  };
}

function tickFormat(stepMs: number): Intl.DateTimeFormat {
  const clock = { hour: '2-digit', minute: '2-digit' } as const;
  const withinDay = stepMs < MINUTE ? ({ ...clock, second: '2-digit' } as const) : clock;
  const weekday = stepMs >= DAY / 8 ? 'short' : undefined;
  const parts = stepMs < DAY ? ({ ...withinDay, weekday } as const) : ({ day: 'numeric', month: 'short' } as const);
  return new Intl.DateTimeFormat('en-GB', { timeZone: timeZone(), ...parts });
}
