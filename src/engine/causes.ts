import { mayBeTyped } from '../frameworks/file-types.js';
import { ruleFor } from '../recipes/all-rules.js';
import type { Cause, Finding, FindingId } from '../result/finding.js';
import { canonicalRule } from '../result/rule-names.js';
import { groupBy } from '../system/lists.js';
import type { Workspace } from '../workspace/workspace.js';

const FALSE_BY_JSX = 'Names that JSX uses are reported as unused; turn on `react/jsx-uses-vars`, or use ESLint 10';

/** The cause is the config, which is the same for every file. */
function isFalse(workspace: Workspace, { ruleId, file, start, end }: Finding): boolean {
  const { text } = workspace.file(file)!;
  return (
    canonicalRule(ruleId) === 'no-unused-vars' &&
    /^[A-Z][\w$]*$/.test(text.slice(start, end)) &&
    new RegExp(`<${text.slice(start, end).replaceAll('$', '\\$')}[\\s./>]`).test(text)
  );
}

/** The cause of each finding that has one beyond itself. */
export async function traceCauses(workspace: Workspace, findings: Finding[]): Promise<Map<FindingId, Cause>> {
  const causes = new Map<FindingId, Cause>();
  const wrong = findings.filter((finding) => isFalse(workspace, finding));
  for (const { id } of wrong) causes.set(id, { file: wrong[0]!.file, line: wrong[0]!.line, what: FALSE_BY_JSX });

  const untyped = findings.filter(
    ({ file, ruleId }) => mayBeTyped(file) && /^(explicit-any|unsafe-value)$/.test(ruleFor(ruleId).typeQuestion ?? ''),
  );
  for (const own of groupBy(untyped, ({ file }) => workspace.projectOf(file)).values()) {
    const questions = own.map(({ file, start, end }) => ({ file, start, end, question: 'unsafe-value' as const }));
    for (const [index, cause] of ((await workspace.askCompiler('causes', own[0]!.file, { questions })) ?? []).entries())
      if (cause) causes.set(own[index]!.id, cause);
  }
  return causes;
}
