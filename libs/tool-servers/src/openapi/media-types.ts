export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

export type BodyKind = 'json' | 'form' | 'multipart' | 'raw';

export function kindOf(mediaType: string): BodyKind {
  const essence = mediaType.split(';')[0]!.trim().toLowerCase();
  if (/[/+]json$/.test(essence)) return 'json';
  if (essence === FORM) return 'form';
  return essence === MULTIPART ? 'multipart' : 'raw';
}

/** Of the types on offer, the one that a model's arguments fit best. */
export function preferred(mediaTypes: string[]): string | undefined {
  const kinds: BodyKind[] = ['json', 'form', 'multipart', 'raw'];
  const rank = (type: string): number =>
    type === 'application/json' ? -1 : kinds.indexOf(kindOf(type));
  return mediaTypes.toSorted((one, other) => rank(one) - rank(other))[0];
}
