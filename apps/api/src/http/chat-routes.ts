const CHAT_ROUTES = /^\/(v1|api\/chat|api\/v1\/chat)\//;

/** These follow OpenAI's conventions; all other routes follow Open WebUI's. */
export function isChatRoute(request: { url: string }): boolean {
  return CHAT_ROUTES.test(request.url);
}
