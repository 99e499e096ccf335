import { createHash } from 'node:crypto';

import { Controller, Get, Header } from '@nestjs/common';

import { Permit } from './permit.ts';

const SCRIPT = `
  const form = document.querySelector('form');
  const outcome = document.querySelector('output');
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const setup_token = new URLSearchParams(location.search).get('token') ?? '';
    try {
      const response = await fetch('api/v1/auths/signup', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ ...Object.fromEntries(new FormData(form)), setup_token }),
      });
      const { email, detail } = await response.json();
      form.hidden = response.ok;
      outcome.textContent = response.ok ? email + ' can now sign in as administrator.' : detail;
    } catch {
      outcome.textContent = 'Penstock did not answer. Check that it is running, and try again.';
    }
  });
`;

const PAGE = `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>Set up Penstock</title>
  <style>
    :root { color-scheme: light dark; font: 1rem/1.5 system-ui; }
    main { max-width: 22rem; margin: 4rem auto; padding: 0 1rem; }
    label { display: grid; margin-bottom: 1rem; }
    input, button { font: inherit; padding: 0.5rem; }
    output { display: block; margin-top: 1rem; }
  </style>
  <main>
    <h1>Set up Penstock</h1>
    <form method="post">
      <label>Name <input name="name" autocomplete="name" required autofocus></label>
      <label>E-mail address <input name="email" type="email" autocomplete="username" required></label>
      <label>Password <input name="password" type="password" autocomplete="new-password" required></label>
      <button>Create the administrator</button>
    </form>
    <output></output>
  </main>
  <script>${SCRIPT}</script>
</html>
`;

const POLICY = [
  "default-src 'none'",
  "connect-src 'self'",
  "style-src 'unsafe-inline'",
  `script-src 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`,
  "frame-ancestors 'none'",
].join('; ');

/** The page behind the set-up link. It is harmless without the link's token. */
@Controller('setup')
export class SetupController {
  @Get()
  @Permit('anyone')
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', POLICY)
  @Header('referrer-policy', 'no-referrer')
  page(): string {
    return PAGE;
  }
}
