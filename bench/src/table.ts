/** A Markdown table that can be printed a row at a time. */
export class Table {
  /** Each column's title and width. */
  constructor(private readonly columns: Record<string, number>) {}

  get header(): string {
    const rule = Object.values(this.columns).map((width) => '-'.repeat(width));
    return `\n${this.row(Object.keys(this.columns))}\n${this.row(rule)}`;
  }

  row(cells: string[]): string {
    const padded = Object.values(this.columns).map((width, at) => (cells[at] ?? '').padEnd(width));
    return `| ${padded.join(' | ')} |`;
  }
}
