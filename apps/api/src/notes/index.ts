export * from './note-forms.ts';
export * from './notes.module.ts';
export * from './notes.ts';
export * from './note-views.ts';
