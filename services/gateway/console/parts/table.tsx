import './table.css';
import type { ComponentChildren, VNode } from 'preact';
import { number } from './format';
import { Empty } from './layout';

export type Column<R> = Readonly<{
  heading: string;
  cell(row: R): ComponentChildren;
  /** `prose` wraps. `actions` holds buttons, and stays in view. */
  kind?: 'numeric' | 'prose' | 'actions';
  /** Drawn in place of the heading, such as a link that sorts. */
  head?: ComponentChildren;
  sorted?: 'ascending' | 'descending';
}>;

type TableProps<R> = Readonly<{
  label: string;
  rows: readonly R[];
  /** A row keeps its elements, and so the focus, for as long as its key is in the list. */
  rowKey(row: R, index: number): string | number;
  columns: readonly Column<R>[];
  empty?: ComponentChildren;
  /** On a phone each row becomes a block of named values, unless this keeps the columns and scrolls sideways. */
  keepColumns?: boolean;
}>;

export function Table<R>({ label, rows, rowKey, columns, empty, keepColumns }: TableProps<R>): VNode {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: A keyboard can only scroll what it can focus.
    <section class={keepColumns ? 'scroll' : 'scroll blocks'} aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ heading, head, kind, sorted }) => (
              <th key={heading} scope="col" class={kind && `cell-${kind}`} aria-sort={sorted}>
                {head ?? (kind === 'actions' ? <span class="unseen">{heading}</span> : heading)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {columns.map(({ heading, cell, kind }) => (
                <td key={heading} class={kind && `cell-${kind}`} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function numberColumn<R>(heading: string, of: (row: R) => number): Column<R> {
  return { heading, cell: (row) => number(of(row)), kind: 'numeric' };
}
