/** Models, plugins and users wrote much of what is printed, and a control code would command the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

export function print(...cells: (string | null | undefined)[]): void {
  console.log(printable(cells.filter(Boolean).join('  ')));
}

/** For progress and whatever else is not the result. */
export function remark(text: string): void {
  console.error(printable(text));
}

export function printTable(rows: string[][]): void {
  const widths = (rows[0] ?? []).map((_, column) =>
    Math.max(...rows.map((row) => row[column]!.length)),
  );
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    );
}
