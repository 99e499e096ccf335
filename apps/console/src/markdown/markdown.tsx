import './markdown.css';
import { Brain } from 'lucide-react';
import { isValidElement, memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import remend from 'remend';

import { Disclosure } from '../ui/disclosure.tsx';
import { CodeBlock } from './code-block.tsx';
import { OutsideLink, Picture } from './links.tsx';
import { sectionsOf } from './sections.ts';
import { t } from './texts.ts';

const PLUGINS = [remarkGfm];
const COMPONENTS: Components = {
  a: OutsideLink,
  img: Picture,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  pre: ({ children }) => {
    if (!isValidElement<{ className?: string; children?: string }>(children)) return null;
    const { className = '', children: code = '' } = children.props;
    return (
      <CodeBlock code={code.replace(/\n$/, '')} language={className.replace('language-', '')} />
    );
  },
  table: ({ children }) => (
    <div tabIndex={0} className="overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  ),
};

/** Links and images decide for themselves which addresses they take. */
const asGiven = (url: string): string => url;

const Blocks = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={asGiven}>
    {text}
  </ReactMarkdown>
));

/** Text from a model or a plugin. Its HTML is shown as text, and it loads nothing from elsewhere. */
export function Markdown({
  text,
  isGrowing = false,
}: {
  text: string;
  isGrowing?: boolean;
}): ReactNode {
  const sections = sectionsOf(text, isGrowing);
  if (sections.length === 0) return null;
  return (
    <div className="markdown">
      {sections.map(({ text: part, fold }, at) => {
        const isOpenEnded = isGrowing && at === sections.length - 1;
        if (!fold) return <Blocks key={at} text={isOpenEnded ? remend(part) : part} />;
        if (fold.isReasoning) return <Reasoning key={at} text={part} isGrowing={isOpenEnded} />;
        return (
          <Disclosure key={at} summary={fold.summary || t('details')}>
            <Markdown text={part} isGrowing={isOpenEnded} />
          </Disclosure>
        );
      })}
    </div>
  );
}

export function Reasoning({ text, isGrowing }: { text: string; isGrowing: boolean }): ReactNode {
  const summary = (
    <>
      <Brain className={isGrowing ? 'size-4 motion-safe:animate-pulse' : 'size-4'} />
      {t('reasoning')}
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div className="text-muted">
        <Markdown text={text} isGrowing={isGrowing} />
      </div>
    </Disclosure>
  );
}
