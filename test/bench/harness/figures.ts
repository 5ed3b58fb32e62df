/** With a `peer`, the goal is for the advantage over it. Otherwise it is for the value. Figures with a `column` form a grid. */
export type Figure = {
  label: string;
  value: number;
  unit: string;
  peer?: number;
  column?: string;
  atLeast?: number;
  atMost?: number;
};

export const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

export function percentile(numbers: number[], percent: number): number {
  if (numbers.length === 0) throw new Error('nothing was measured');
  return numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length * percent) / 100)];
}

export function median(numbers: number[]): number {
  const negated = numbers.map((number) => -number);
  return (percentile(numbers, 50) - percentile(negated, 50)) / 2;
}

/** The median of each field over several runs. */
export function medians<K extends string>(runs: Record<K, number>[]): Record<K, number> {
  const entries = Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]);
  return Object.fromEntries(entries);
}

export async function repeat<T>(times: number, run: (index: number) => Promise<T>): Promise<T[]> {
  const results = [];
  for (let index = 0; index < times; index++) results.push(await run(index));
  return results;
}

/** Runs one side after the other. An odd turn reverses their order. */
export async function inTurns<K extends string, T>(turn: number, sides: Record<K, () => Promise<T>>) {
  const results = {} as Record<K, T>;
  const names = Object.keys(sides);
  for (const name of turn % 2 === 0 ? names : names.reverse()) results[name] = await sides[name]();
  return results;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Above 1 is better for Stockline. More is better for a rate, and less for everything else. */
export function advantage({ value, peer, unit }: Figure): number {
  return unit.endsWith('/s') ? value / peer : peer / value;
}

export function isMet(figure: Figure): boolean {
  const judged = figure.peer === undefined ? figure.value : advantage(figure);
  return judged >= (figure.atLeast ?? -Infinity) && judged <= (figure.atMost ?? Infinity);
}

export function amount(value: number, unit = ''): string {
  const digits = value.toLocaleString('en', { maximumSignificantDigits: 3 });
  return /^[a-z]/i.test(unit) ? `${digits} ${unit}` : digits + unit;
}

function goalOf(figure: Figure): string {
  const { atLeast, atMost, peer, unit } = figure;
  if (atLeast === undefined && atMost === undefined) return '';
  const limit = amount(atLeast ?? atMost, peer === undefined ? unit : '×');
  return `${atLeast === undefined ? '≤' : '≥'} ${limit}: ${isMet(figure) ? 'met' : '**missed**'}`;
}

function gridOf(figures: Figure[]): string[][] {
  const [labels, columns] = ['label', 'column'].map((key) => [...new Set(figures.map((figure) => figure[key]))]);
  const cells = (label: string) =>
    figures.filter((figure) => figure.label === label).map(({ value }) => value.toFixed(value < 100 ? 1 : 0));
  return [['Part', ...columns], ...labels.map((label) => [label, ...cells(label)])];
}

function listOf(figures: Figure[], goals: boolean): string[][] {
  const versus = figures.some(({ peer }) => peer !== undefined);
  return [
    ['Measure', 'Stockline', ...(versus ? ['Kafka Streams', 'Advantage'] : []), ...(goals ? ['Goal'] : [])],
    ...figures.map((figure) => {
      const { label, value, peer, unit } = figure;
      const against = peer === undefined ? ['', ''] : [amount(peer, unit), amount(advantage(figure), '×')];
      return [label, amount(value, unit), ...(versus ? against : []), ...(goals ? [goalOf(figure)] : [])];
    }),
  ];
}

/** Markdown, padded so that it reads well on a terminal too. */
export function tableOf(figures: Figure[], { goals = true } = {}): string {
  const rows = figures[0].column ? gridOf(figures) : listOf(figures, goals);
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  const line = (row: string[]) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return rows.toSpliced(1, 0, rule).map(line).join('\n');
}
