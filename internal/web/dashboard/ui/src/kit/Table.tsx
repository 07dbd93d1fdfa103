import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { classes } from "./classes";

interface Column<Row> {
  header: string;
  cell: (row: Row) => ComponentChildren;
  numeric?: boolean;
  /** Hidden on phones. */
  wide?: boolean;
}

export interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row, index: number) => string;
  columns: readonly Column<Row>[];
  /** Draws a row's buttons or menu, in a last column whose header only screen readers get. */
  actions?: (row: Row) => ComponentChildren;
}

function columnClass<Row>({ numeric, wide }: Column<Row>): string {
  return classes(numeric && "table-numeric", wide && "table-wide");
}

export function Table<Row>({ label, rows, rowKey, columns, actions }: TableProps<Row>): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [scrolls, setScrolls] = useState(false);

  // A frame that scrolls must take the focus, or a keyboard cannot scroll it.
  useEffect(() => {
    const element = frame.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => setScrolls(element.scrollWidth > element.clientWidth));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);

  return (
    <div ref={frame} class="table-frame" tabIndex={scrolls ? 0 : undefined}>
      <table class="table">
        <caption class="visually-hidden">{label}</caption>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} scope="col" class={columnClass(column)}>
                {column.header}
              </th>
            ))}
            {actions && (
              <th scope="col" class="table-actions">
                <span class="visually-hidden">Actions</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, position) => (
            <tr key={rowKey(row, position)}>
              {columns.map((column, index) => (
                <td key={index} class={columnClass(column)}>
                  {column.cell(row)}
                </td>
              ))}
              {actions && <td class="table-actions">{actions(row)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
