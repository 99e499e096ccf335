/** Quotes a passage or a result in a prompt. Neither its name nor its text can end the quotation. */
export function sourceBlock(name: string, text: string, id?: number): string {
  const number = id === undefined ? '' : ` id="${id}"`;
  return `<source${number} name=${inert(JSON.stringify(name))}>\n${inert(text)}\n</source>`;
}

function inert(text: string): string {
  return text.replace(/<(?=\/?source)/gi, '&lt;');
}
