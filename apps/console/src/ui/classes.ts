import { type ClassValue, clsx } from 'clsx';
import { twMerge } from 'tailwind-merge';

/** Joins class names. Of two that set the same thing, the later wins. */
export function classes(...values: ClassValue[]): string {
  return twMerge(clsx(values));
}
