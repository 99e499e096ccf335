import { decodeHTMLAttribute, escapeAttribute } from 'entities';
import { z } from 'zod';

/** The two forms of an index's page, PEP 691's and PEP 503's, in order of preference. */
export const PAGE_TYPES = 'application/vnd.pypi.simple.v1+json, text/html;q=0.1';

const HREF = /(?<=\s)href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;
const jsonPage = z.looseObject({ files: z.array(z.looseObject({ url: z.string() })) });

const packument = z.looseObject({
  versions: z
    .record(z.string(), z.looseObject({ dist: z.looseObject({ tarball: z.string() }) }))
    .default({}),
});

/** An npm registry's document for one package, with every link replaced. */
export function relinkPackument(page: string, replace: (link: string) => string): string {
  const document = packument.parse(JSON.parse(page));
  for (const { dist } of Object.values(document.versions)) dist.tarball = replace(dist.tarball);
  return JSON.stringify(document);
}

/** The same page, with every link replaced. */
export function relink(page: string, type: string, replace: (link: string) => string): string {
  if (type.includes('json')) {
    const { files, ...rest } = jsonPage.parse(JSON.parse(page));
    const relinked = files.map((file) => ({ ...file, url: replace(file.url) }));
    return JSON.stringify({ ...rest, files: relinked });
  }
  return page.replace(HREF, (_, double?: string, single?: string, bare?: string) => {
    const link = decodeHTMLAttribute(double ?? single ?? bare!);
    return `href="${escapeAttribute(replace(link))}"`;
  });
}
