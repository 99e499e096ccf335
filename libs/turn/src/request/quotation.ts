/** Quotes a file, a passage or a result in a prompt. Neither its name nor its text can end that. */
export function quotation(
  tag: 'attachment' | 'source',
  { id, name, text }: { id?: string; name: string; text: string },
): string {
  const inert = (part: string): string => part.replace(new RegExp(`<(?=/?${tag})`, 'gi'), '&lt;');
  return `${opening(tag, id)} name=${inert(JSON.stringify(name))}>\n${inert(text)}\n</${tag}>`;
}

export function opening(tag: string, id?: string): string {
  return id === undefined ? `<${tag}` : `<${tag} id=${JSON.stringify(id)}`;
}
