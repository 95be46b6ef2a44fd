export const AUTHORS = ['eslint', 'recipe', 'model'] as const;
export type Author = (typeof AUTHORS)[number];

export const GRADES = ['identical', 'compared', 'checked'] as const;
export type Evidence = (typeof GRADES)[number];

/** One accepted edit, as its commit's trailer records it. */
export interface FixRecord {
  /** The findings that it removes. Declining the fix declines these. */
  ids: string[];
  file: string;
  line: number;
  ruleId: string;
  /** The edited function's id within its file. */
  function: string;
  by: Author;
  /** The tool that made the edit, such as `autofix` or `rename_variable`. */
  tool: string;
  evidence: Evidence;
}
