import { closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { python } from '@codemirror/lang-python';
import { bracketMatching, indentOnInput, indentUnit } from '@codemirror/language';
import { lintGutter } from '@codemirror/lint';
import { unifiedMergeView } from '@codemirror/merge';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { languageOf } from '@penstock/protocol';

import { PHRASES, phrases, t } from './texts.ts';
import { theme } from './theme.ts';

/** Long lines wrap and invisible characters show, so that no code can hide from a reviewer. */
export const reading: Extension = [
  theme,
  lineNumbers(),
  lintGutter(),
  EditorView.lineWrapping,
  highlightSpecialChars({ addSpecialChars: /[\u202a-\u202e\u2066-\u2069]/g }),
  keymap.of(searchKeymap),
  EditorView.contentAttributes.of({ 'aria-label': t('source'), tabindex: '0' }),
  EditorState.phrases.of(Object.fromEntries(PHRASES.map((phrase) => [phrase, phrases(phrase)]))),
];

export const editing: Extension = [
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
  EditorView.contentAttributes.of({ 'aria-description': t('keys') }),
];

const SYNTAXES = {
  python: [python(), indentUnit.of('    ')],
  typescript: javascript({ typescript: true }),
};

export function syntaxOf(source: string): Extension {
  return SYNTAXES[languageOf(source)];
}

export function changesFrom(original: string): Extension {
  return unifiedMergeView({
    original,
    mergeControls: false,
    collapseUnchanged: { margin: 4, minSize: 8 },
  });
}
