import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colour = (name: string): string => `var(--color-${name})`;
const tint = (name: string, percent: number): string =>
  `color-mix(in srgb, ${colour(name)} ${percent}%, transparent)`;

const frame = EditorView.theme({
  '&': { height: '100%', maxHeight: 'inherit', fontSize: '0.8125rem' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '1.6' },
  '.cm-content': { padding: '0.5rem 0', caretColor: colour('ink') },
  '.cm-gutters, .cm-panels, .cm-tooltip': {
    background: colour('panel'),
    color: colour('muted'),
    borderColor: colour('line'),
  },
  '.cm-tooltip': { color: colour('ink'), borderRadius: '0.375rem', maxWidth: '32rem' },
  '.cm-textfield, .cm-button': {
    background: colour('raised'),
    color: colour('ink'),
    borderColor: colour('edge'),
  },
  '.cm-lineNumbers .cm-gutterElement': { paddingLeft: '0.75rem' },
  '.cm-searchMatch': { background: tint('caution', 25) },
  '&.cm-merge-b .cm-changedLine': { background: tint('good', 8) },
  '&.cm-merge-b .cm-changedText': { background: 'none', boxShadow: `0 2px ${tint('good', 60)}` },
  '.cm-deletedChunk': { background: tint('danger', 8) },
  '&.cm-merge-b .cm-deletedChunk .cm-deletedText': {
    background: 'none',
    boxShadow: `0 2px ${tint('danger', 60)}`,
  },
  '&.cm-editor .cm-collapsedLines:before, &.cm-editor .cm-collapsedLines:after': {
    content: 'none',
  },
  '&.cm-editor .cm-collapsedLines': { background: colour('panel'), color: colour('muted') },
});

const tokens = HighlightStyle.define([
  { tag: tags.keyword, color: colour('danger') },
  { tag: [tags.string, tags.regexp], color: colour('good') },
  { tag: [tags.number, tags.bool, tags.null, tags.typeName], color: colour('caution') },
  {
    tag: [tags.className, tags.function(tags.definition(tags.variableName))],
    color: colour('accent'),
  },
  { tag: [tags.comment, tags.meta], color: colour('muted') },
]);

export const theme: Extension = [frame, syntaxHighlighting(tokens)];
