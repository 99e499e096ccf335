import type { FastifyInstance } from 'fastify';

/** With no `allow-same-origin`, the frame has an origin of its own, however it is opened. */
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': [
    'sandbox allow-scripts',
    "default-src 'none'",
    "script-src 'unsafe-inline' 'unsafe-eval'",
    "style-src 'unsafe-inline'",
    'img-src data: blob:',
    'media-src data: blob:',
    'font-src data:',
    "form-action 'none'",
    "base-uri 'none'",
    "frame-ancestors 'self'",
  ].join('; '),
  'referrer-policy': 'no-referrer',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-cache',
};

/** Takes one order from its parent, `{html}` or `{code}`, and answers on the port that came with it. */
const DOCUMENT = `<!doctype html>
<script>
  addEventListener('message', async ({ source, data: { html, code }, ports: [port] }) => {
    if (source !== parent || parent === self) return;
    if (code === undefined) {
      document.write(html);
      document.close();
      const root = document.documentElement;
      new ResizeObserver(() => port.postMessage(root.offsetHeight)).observe(root);
      return;
    }
    try {
      port.postMessage(JSON.stringify(await (async () => {}).constructor(code)()));
    } catch {
      port.postMessage('false');
    }
  }, { once: true });
</script>`;

/** Where the console shows a plugin's embeds, and runs its granted scripts. */
export function serveFrame(fastify: FastifyInstance): void {
  fastify.get('/frames/sandbox', (_request, reply) => reply.headers(HEADERS).send(DOCUMENT));
}
