import type { Row } from './rows.ts';

/** A row of a Markdown table, with the cells of the table's header. */
export interface TableRow {
  row: Row;
  header: string[];
  cells: string[];
}

const cellsOf = ({ text }: Row): string[] =>
  text
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());

export function tableRowsIn(rows: Row[]): TableRow[] {
  let header: string[] | undefined;
  return rows.flatMap((row, i) => {
    const above = rows[i - 1];
    if (!row.text.includes('|')) header = undefined;
    else if (header) return [{ row, header, cells: cellsOf(row) }];
    else if (above && /^[\s|:-]+$/.test(row.text)) header = cellsOf(above);
    return [];
  });
}
