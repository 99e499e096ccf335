import type { Penstock } from '@penstock/testing/standalone';

/** Does one thing as a user would, and throws unless the result is right. */
export type Action = () => Promise<unknown>;

/** A kind of input, timed at its usual size and at ten times that. */
export interface Case {
  usual: number;
  unit: string;
  /** Gives what to time, by name. What it installs is removed afterwards. */
  setUp(penstock: Penstock, size: number): Promise<Record<string, Action>>;
}

const SENTENCE = 'Water runs down the penstock and turns the wheel. ';

export function prose(characters: number): string {
  return SENTENCE.repeat(characters / SENTENCE.length);
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Questions and answers by turns, of 1 KB each. */
export function conversation(count: number): { role: string; content: string }[] {
  return times(count, (at) => ({ role: at % 2 ? 'assistant' : 'user', content: prose(1000) }));
}

/** A Python tool whose methods are `echo_0`, `echo_1` and so on. */
export function echoTools(count: number): string {
  const method = (at: number): string => `
    def echo_${at}(self, text: str) -> str:
        """Gives its text back.

        :param text: Any text.
        """
        return text
`;
  return `class Tools:${times(count, method).join('')}`;
}
