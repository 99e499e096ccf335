import type { ReactNode } from 'react';

/** A message in which backticks mark code. */
export function Ticked({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, at) =>
    at % 2 ? (
      <code key={at} className="text-[0.9em]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
