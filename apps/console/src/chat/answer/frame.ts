/** Its document has an origin of its own, and a policy that lets it load nothing. */
export const FRAME = { src: '/frames/sandbox', sandbox: 'allow-scripts' };

const SCRIPT_TIMEOUT_MS = 60_000;

/** Hands a loaded frame its order. Its answers come on a channel that no other frame has. */
export function order(
  frame: HTMLIFrameElement,
  what: { html: string } | { code: string },
  onAnswer: (answer: unknown) => void,
): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => onAnswer(data);
  frame.contentWindow!.postMessage(what, '*', [port2]);
}

/** Resolves to what the script returns, or to `false` if it throws or takes too long. */
export async function runScript(code: string): Promise<unknown> {
  const frame = Object.assign(document.createElement('iframe'), FRAME, { hidden: true });
  try {
    const json = await new Promise((resolve) => {
      setTimeout(resolve, SCRIPT_TIMEOUT_MS, 'false');
      frame.addEventListener('load', () => order(frame, { code }, resolve), { once: true });
      document.body.append(frame);
    });
    return typeof json === 'string' ? (JSON.parse(json) as unknown) : null;
  } finally {
    frame.remove();
  }
}
