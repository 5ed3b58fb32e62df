import type { Answer } from '../../parts/api';

/** The fields of the address that each report takes, beside its period. */
export const FILTERS = {
  stock: ['prefix', 'warehouse', 'closeAfter'],
  shrinkage: ['prefix', 'warehouse', 'closeAfter'],
  oversold: ['prefix'],
  reorder: ['prefix', 'days'],
} as const;

export type ReportName = keyof typeof FILTERS;
export type Report<N extends ReportName> = Answer<`/v1/reports/${N}`>;
export type Filter = (typeof FILTERS)[ReportName][number];
export type Asking = Readonly<{ name: ReportName; query: Partial<Record<'month' | 'from' | 'to' | Filter, string>> }>;

export function askingOf(address: URLSearchParams): Asking {
  const name = (Object.keys(FILTERS) as ReportName[]).find((known) => known === address.get('report')) ?? 'stock';
  const given = ['month', 'from', 'to', ...FILTERS[name]].filter((field) => address.get(field));
  return { name, query: Object.fromEntries(given.map((field) => [field, address.get(field)])) };
}
