import type { ReactNode } from 'react';

import { classes } from './classes.ts';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** `number` and `actions` align right, and only a screen reader hears the title of `actions`. */
  kind?: 'number' | 'actions';
  /** Left out on a phone. */
  minor?: boolean;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  rowKey: (row: Row) => string;
  columns: Column<Row>[];
  /** Shown instead when there are no rows. */
  empty: ReactNode;
}

export function Table<Row>({ label, rows, rowKey, columns, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const layout = ({ kind, minor }: Column<Row>): string =>
    classes(
      'px-1.5 py-2 text-left first:pl-3 last:pr-3 sm:px-3',
      kind && 'text-right tabular-nums',
      kind === 'actions' && 'w-0',
      minor && 'max-sm:hidden',
    );
  return (
    <div className="relative overflow-x-auto rounded-lg border">
      <table aria-label={label} className="w-full">
        <thead className="bg-panel text-muted text-xs">
          <tr>
            {columns.map((column) => (
              <th
                key={column.title}
                scope="col"
                className={classes(layout(column), 'font-medium whitespace-nowrap')}
              >
                <span className={classes(column.kind === 'actions' && 'sr-only')}>
                  {column.title}
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} className="hover:bg-panel h-11 border-t">
              {columns.map((column) => (
                <td key={column.title} className={layout(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
