/** A rule's name without its plugin's prefix, which each repo chooses for itself. */
export function canonicalRule(ruleId: string): string {
  return ruleId.slice(ruleId.lastIndexOf('/') + 1);
}

/** Whether a list names a rule. A plugin's rule in the list also stands for that rule under another prefix. */
export function namesRule(list: string[], ruleId: string): boolean {
  const isOfPlugin = (id: string): boolean => id.includes('/');
  return list.some(
    (listed) =>
      listed === ruleId ||
      (isOfPlugin(listed) && isOfPlugin(ruleId) && canonicalRule(listed) === canonicalRule(ruleId)),
  );
}
