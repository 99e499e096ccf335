/** Whatever a user's or a plugin's file holds, a browser must not run it as a page of this site. */
export const INERT_HEADERS = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "sandbox; default-src 'none'",
};
