const KEY = 'penstock.theme';

/** `system`, `light` or `dark`. */
export function currentTheme(): string {
  return localStorage.getItem(KEY) ?? 'system';
}

export function applyTheme(theme = currentTheme()): void {
  localStorage.setItem(KEY, theme);
  document.documentElement.dataset['theme'] = theme;
}
