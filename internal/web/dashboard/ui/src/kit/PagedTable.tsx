import type { ComponentChildren, VNode } from "preact";
import type { Pages } from "../api/usePages";
import { Paged } from "./Paged";
import { Table, type TableProps } from "./Table";

interface Props<Row> extends Omit<TableProps<Row>, "rows"> {
  pages: Pages<Row>;
  empty: ComponentChildren;
}

export function PagedTable<Row>({ pages, empty, ...table }: Props<Row>): VNode {
  return (
    <Paged pages={pages} empty={empty}>
      {(rows) => <Table {...table} rows={rows} />}
    </Paged>
  );
}
