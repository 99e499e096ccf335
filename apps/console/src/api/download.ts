/** The browser fetches it, so a large file goes to the disk and not through the page. */
export function download(href: string, name: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}
