export const TONES = {
  neutral: 'bg-hover text-muted',
  accent: 'bg-accent/8 text-accent',
  good: 'bg-good/10 text-good',
  caution: 'bg-caution/10 text-caution',
  danger: 'bg-danger/10 text-danger',
};
export type Tone = keyof typeof TONES;
