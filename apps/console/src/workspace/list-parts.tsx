export function matches(search: string, ...texts: string[]): boolean {
  return texts.join('\n').toLowerCase().includes(search.trim().toLowerCase());
}

/** `meta` is whatever was posted. */
export function descriptionOf({ meta }: { meta: Record<string, unknown> }): string {
  return typeof meta['description'] === 'string' ? meta['description'] : '';
}
