import { setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorState, type Line } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';

import { Badge } from '../ui/badge.tsx';
import { Ticked } from '../ui/ticked.tsx';
import { changesFrom, editing, reading, syntaxOf } from './extensions.ts';
import { t } from './texts.ts';

export interface Finding {
  line: number;
  category: string;
  message: string;
  isError?: boolean;
}

interface SourceViewProps {
  source: string;
  /** Shows what has changed since this text. */
  original?: string;
  findings: Finding[];
  /** Without it, the source can only be read. */
  onChange?: (source: string) => void;
  className?: string;
}

const syntax = new Compartment();

/** A plugin's source, with its findings in the margin and listed below. */
export function SourceView(props: SourceViewProps): ReactNode {
  const { source, original, findings, onChange, className } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const report = useEffectEvent((text: string) => onChange?.(text));
  const isEditable = onChange !== undefined;
  const fixed = isEditable ? undefined : source;
  const present = useEffectEvent(() => source);

  useEffect(() => {
    const doc = fixed ?? present();
    const editor = new EditorView({
      parent: parent.current!,
      doc,
      extensions: [
        reading,
        syntax.of(syntaxOf(doc)),
        fixed === undefined ? editing : EditorState.readOnly.of(true),
        original === undefined ? [] : changesFrom(original),
        EditorView.updateListener.of(({ transactions, state }) => {
          const isTyped = transactions.some(
            (one) => one.docChanged && !one.isUserEvent('replaced'),
          );
          if (isTyped) report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [fixed, original]);

  useEffect(() => {
    const { state } = view.current!;
    const insert = state.toText(source);
    const changes = insert.eq(state.doc) ? [] : { from: 0, to: state.doc.length, insert };
    const effects = syntax.reconfigure(syntaxOf(source));
    view.current!.dispatch({ changes, effects, userEvent: 'replaced' });
  }, [source]);

  useEffect(() => {
    const { state } = view.current!;
    const diagnostics = findings.map(({ line, message, isError }) => {
      const { to, text } = lineOf(state, line);
      const severity = isError ? ('error' as const) : ('warning' as const);
      return { from: to - text.trimStart().length, to, message, severity };
    });
    view.current!.dispatch(setDiagnostics(state, diagnostics));
  }, [findings, fixed, original]);

  const show = (line: number): void => {
    const anchor = lineOf(view.current!.state, line).from;
    view.current!.dispatch({ selection: { anchor }, scrollIntoView: true });
    view.current!.focus();
  };

  return (
    <div className="has-[.cm-focused]:border-accent min-w-0 overflow-hidden rounded-lg border">
      <div ref={parent} className={className} />
      {findings.length > 0 && (
        <ul aria-label={t('findings')} className="bg-panel max-h-48 overflow-y-auto border-t p-1">
          {findings.map(({ line, category, message, isError }, at) => (
            <li key={at}>
              <button
                type="button"
                onClick={() => show(line)}
                className="hover:bg-hover flex w-full items-baseline gap-x-2.5 rounded-md px-2 py-1 text-left -outline-offset-2 max-sm:flex-wrap"
              >
                <span className="text-muted min-w-14 shrink-0 tabular-nums">
                  {t('line', { line })}
                </span>
                <Badge tone={isError ? 'danger' : 'caution'}>{category}</Badge>
                <span className="wrap-anywhere">
                  <Ticked text={message} />
                </span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** A finding may be of an earlier, longer draft. */
function lineOf({ doc }: EditorState, line: number): Line {
  return doc.line(Math.max(1, Math.min(line, doc.lines)));
}
