export type Category =
  | 'eval'
  | 'subprocess'
  | 'secret'
  | 'sql'
  | 'tls'
  | 'host'
  | 'timeout'
  | 'blocking'
  | 'requirement'
  | 'import'
  | 'state';

/** Something for a reviewer to look at. It never quotes a secret. */
export interface Finding {
  line: number;
  category: Category;
  /** Ruff's code where ruff has such a rule, and otherwise a name. */
  rule: string;
  message: string;
}
