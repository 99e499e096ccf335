import { lazy, type ReactNode, Suspense } from 'react';

import { CopyButton } from '../ui/copy-button.tsx';

const Highlight = lazy(() => import('./highlight.ts'));
const MAX_HIGHLIGHTED = 20_000;

interface CodeBlockProps {
  code: string;
  language?: string;
  /** By default, the language. */
  caption?: string;
}

export function CodeBlock({ code, language = '', caption = language }: CodeBlockProps): ReactNode {
  return (
    <figure className="bg-panel min-w-0 rounded-lg border">
      <figcaption className="text-muted flex items-center justify-between border-b pr-0.5 pl-3 text-xs">
        <span className="truncate">{caption}</span>
        <CopyButton text={code} />
      </figcaption>
      <pre
        tabIndex={0}
        className="code max-h-128 overflow-auto p-3 text-[0.8125rem] leading-relaxed"
      >
        {language && code.length <= MAX_HIGHLIGHTED ? (
          <Suspense fallback={code}>
            <Highlight code={code} language={language} />
          </Suspense>
        ) : (
          code
        )}
      </pre>
    </figure>
  );
}
