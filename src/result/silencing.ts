/** The rule of a disable comment that the linter reports as unused. */
export const UNUSED_COMMENT = 'unused-disable-directive';
export const UNUSED_COMMENT_MESSAGE = /^Unused (es|ox)lint-(dis|en)able/;

/** The rule of a disable comment that gives no reason. It is no debt, and is listed only once a proposal has removed it. */
export const BARE_COMMENT = 'disable-comment';

/** The start of a comment that silences a linter or the compiler. It is written so that `git grep -E` reads it too. */
export const SILENCING = '(//|/\\*|<!--)[ \t*]*((es|ox)lint-disable|@ts-(ignore|expect-error|nocheck))';

export function isDebt({ ruleId }: { ruleId: string }): boolean {
  return ruleId !== BARE_COMMENT;
}
