import type TS from 'typescript';
import type { Evidence } from '../../result/fix-labels.js';
import { firmest, refuse, type Refusal } from '../../result/reasons.js';
import { applyEdits } from '../../syntax/edits.js';
import type { Projects } from '../projects.js';
import type { EmitRule, Operations, Problem } from '../protocol.js';
import { ts } from '../typescript.js';
import { declaredNames, onlyDeclares } from './effects.js';
import { emit, type EmittedCode } from './emitted-code.js';
import { checkLoadOrder } from './module-loads.js';
import { changesIn } from './origins.js';

const LEAVE = 'Leave this finding to a person.';
const recent = new Map<string, EmittedCode>();

function emitCached(...args: Parameters<typeof emit>): EmittedCode {
  const key = `${args[0]} ${JSON.stringify(args[3])} ${args[1]}`;
  if (recent.size > 200) recent.clear();
  return recent.get(key) ?? recent.set(key, emit(...args)).get(key)!;
}

/** `const props = defineProps()` without its name, which Vue's compiler treats alike. */
function isSameMacro(was: TS.Statement, is: TS.Statement | undefined): boolean {
  const call =
    ts.isVariableStatement(was) && was.declarationList.declarations.length === 1
      ? was.declarationList.declarations[0]!.initializer
      : undefined;
  const tight = (node: TS.Node): string => node.getText().replace(/\s+/g, '');
  return Boolean(
    call &&
    is &&
    ts.isExpressionStatement(is) &&
    /^(define[A-Z]\w+|withDefaults)\(/.test(tight(call)) &&
    tight(call) === tight(is.expression),
  );
}

/** The first statement that differs, other than a declaration that went and that nothing needs. */
function firstDifference(was: EmittedCode, is: EmittedCode, rule: EmitRule): TS.Statement | undefined {
  let next = 0;
  for (const { node, form } of was.statements) {
    const other = is.statements[next];
    const names = declaredNames(node);
    const isUnneeded =
      rule.dropsUnusedCode &&
      !is.names.has('eval') &&
      names.length > 0 &&
      !names.some((name) => is.names.has(name)) &&
      !node.getText().startsWith('export');
    if (other?.form === form || (isUnneeded && isSameMacro(node, other?.node))) next += 1;
    else if (!isUnneeded || !onlyDeclares(node, was)) return node;
  }
  return is.statements[next]?.node;
}

function compareCode(
  projects: Projects,
  file: string,
  was: EmittedCode,
  is: EmittedCode,
  rule: EmitRule,
): Evidence | Refusal {
  if (was.isModule && !is.isModule)
    return refuse('changes-behaviour', 'The file would turn from a module into a script.', LEAVE);
  if (rule.dropsUnusedCode && !was.isModule)
    return refuse('no-evidence', 'The file is not an ES module, so its names may be global.', LEAVE);
  const different = firstDifference(was, is, rule);

  if (different)
    return refuse(
      rule.dropsUnusedCode ? 'no-evidence' : 'changes-behaviour',
      `The emitted JavaScript would change at: ${different.getText().split('\n')[0]!.slice(0, 80)}`,
      'Change nothing but types.',
    );
  const rebound = [...was.bindings, ...is.bindings].find(
    ([name]) => was.bindings.get(name) !== is.bindings.get(name) && is.names.has(name),
  );
  if (rebound) return refuse('changes-behaviour', `The code still uses the import ${rebound[0]}.`, LEAVE);
  const unmarked = [...is.bindings.keys()].find((name) => !was.bindings.has(name));
  if (unmarked)
    return refuse(
      'changes-behaviour',
      `${unmarked} would be imported as a value, which fails where Node runs the file.`,
      'Use `import type`.',
    );
  const formOf = ({ modules, bindings, statements }: EmittedCode): string =>
    JSON.stringify([modules, [...bindings].sort(), statements.map(({ form }) => form)]);
  return (
    checkLoadOrder(projects, file, was, is) ??
    (!rule.ignoresAsync && formOf(was) === formOf(is) ? 'identical' : 'analysed')
  );
}

/** Compares the JavaScript that two texts of a file compile to, under both ways of treating its imports. */
function compareEmit(
  projects: Projects,
  file: string,
  before: string,
  after: string,
  rule: EmitRule,
): Evidence | Refusal {
  const options = projects.configsOf(file)[0]?.options;
  let evidence: Evidence = 'identical';
  const refusals: Refusal[] = [];
  // The two ways differ only in imports.
  const importsOf = (text: string): string => String(text.match(/\b(import|export)\b[^;=(]*?from\s*\S+/g));
  for (const keepsImports of rule.dropsUnusedCode || importsOf(before) !== importsOf(after) ? [false, true] : [false]) {
    const emitted = (text: string): EmittedCode =>
      emitCached(file, text, options, { keepsImports, ignoresAsync: Boolean(rule.ignoresAsync) });
    const result = compareCode(projects, file, emitted(before), emitted(after), rule);
    if (typeof result !== 'string') refusals.push(result);
    if (result === 'analysed') evidence = result;
  }
  return firmest(refusals) ?? evidence;
}

/** Compares each file with the whole batch in it, and where that differs, with each change alone. */
export function checkEmit(
  projects: Projects,
  { rule, ...batch }: Operations['emit']['request'],
): Operations['emit']['result'] {
  const evidence = batch.changes.map((): Evidence => 'identical');
  const problems = Object.keys(batch.layers).flatMap((file): Problem[] => {
    const before = projects.textOf(file, batch.before);
    const together = compareEmit(projects, file, before, batch.after[file]!, rule);
    if (together === 'identical') return [];
    const suspects = changesIn(batch, file);
    const alone = (index: number): Evidence | Refusal =>
      suspects.length === 1 || (rule.ignoresAsync && together === 'analysed')
        ? together
        : compareEmit(projects, file, before, applyEdits(before, batch.changes[index]!.edits[file] ?? []), rule);
    const own = suspects.flatMap((index) => {
      const result = alone(index);
      if (result === 'analysed') evidence[index] = result;
      return typeof result === 'string' ? [] : { refusal: result, suspects: [index] };
    });
    if (typeof together === 'string') return [];
    const isExplained = own.some(
      ({ refusal: { assumption } }) => !assumption || assumption.code === together.assumption?.code,
    );
    return isExplained ? own : [...own, { refusal: together, suspects }];
  });
  return { evidence, problems };
}
