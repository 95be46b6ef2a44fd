export const AUTHORS = ['eslint', 'recipe', 'model'] as const;

export type Author = (typeof AUTHORS)[number];

export const GRADES = ['identical', 'compared', 'analysed', 'checked', 'accepted'] as const;

export type Evidence = (typeof GRADES)[number];

/** How much is known of a type that replaces `any`. */
export const TYPE_LABELS = ['inferred', 'unknown', 'claimed'] as const;

export type TypeLabel = (typeof TYPE_LABELS)[number];

/** The name under which the draft records a finding. It stands for a place in the code. */
export type Key = string & { readonly identity: 'key' };
