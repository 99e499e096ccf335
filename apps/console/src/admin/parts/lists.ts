export function itemsOf(text: string | undefined, separator: RegExp = /[,\n]/): string[] {
  return (text ?? '')
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Reads lines such as `Name: value`. A value may contain the separator. */
export function pairsOf(text: string | undefined, separator: string): Record<string, string> {
  return Object.fromEntries(
    itemsOf(text, /\n/).map((line) => {
      const [name, ...value] = line.split(separator);
      return [name!.trim(), value.join(separator).trim()];
    }),
  );
}

export function linesOf(
  pairs: Record<string, string> | '' | null | undefined,
  separator: string,
): string {
  return Object.entries(pairs || {})
    .map((pair) => pair.join(separator))
    .join('\n');
}

/** The list with one item changed, added after the last, or with no `item`, removed. */
export function withItem<Item>(list: Item[], position: number, item?: Item): Item[] {
  return list.toSpliced(position, 1, ...(item ? [item] : []));
}
