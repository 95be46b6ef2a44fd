import type { Variable } from '@typescript-eslint/scope-manager';
import { frameOf } from '../../changes/file-guards.js';
import { isVue } from '../../frameworks/file-types.js';
import { assignmentsInTemplate } from '../../frameworks/vue-blocks.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { contains, lastName, spanOf, type Node } from '../../syntax/ast.js';
import type { Change } from '../../syntax/function-change.js';
import { isEditable } from '../../syntax/functions.js';
import { topLevelVariables } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { surplus } from '../../system/lists.js';
import { checkInnerTypes, checkSignature } from './signature.js';

const LEAVE = 'Leave this finding to a person.';

function declarationOf({ defs: [def] }: Variable): Extract<Node, { type: 'VariableDeclaration' }> | undefined {
  return def?.type === 'Variable' ? def.parent : undefined;
}

/** In a classic script, a top-level `var` is a property of the global object, which other files can use. */
function isModule(source: Source): boolean {
  const usesCommonJs = (statement: Node): boolean =>
    /^(module\.exports\b|exports\.|require\(|(var|let|const)\s[^=]+=\s*require\()/.test(
      source.slice(spanOf(statement)),
    );
  return (
    /\.[cm][jt]s$/.test(source.file) ||
    isVue(source.file) ||
    source.program.body.some((statement) => /^(Import|Export)/.test(statement.type) || usesCommonJs(statement))
  );
}

function kindsOf(source: Source): string[] {
  return topLevelVariables(source).map((variable) => `${variable.name} ${declarationOf(variable)?.kind}`);
}

/** What other files and a component's template can name. A `var` in a loop's head may become that loop's own. */
function namesOf(source: Source): string[] {
  const isLoose = (variable: Variable): boolean =>
    /^(For|Block|Switch)/.test(declarationOf(variable)?.parent.type ?? '');
  return topLevelVariables(source)
    .filter((variable) => isVue(source.file) || !isLoose(variable))
    .map(({ name }) => name);
}

/** A template that assigns to a ref sets its `value`. */
function isRef({ defs: [def] }: Variable): boolean {
  const init = def?.type === 'Variable' && def.node.id.type === 'Identifier' ? def.node.init : undefined;
  return init?.type === 'CallExpression' && /^(ref|shallowRef|computed|defineModel)$/.test(lastName(init.callee) ?? '');
}

function assignedConstants(source: Source): string[] {
  const assignedByTemplate = assignmentsInTemplate(source);
  return topLevelVariables(source)
    .filter(
      (variable) =>
        declarationOf(variable)?.kind === 'const' &&
        (variable.references.some((use) => use.isWrite() && !use.init) ||
          (!isRef(variable) && assignedByTemplate(variable.name))),
    )
    .map(({ name }) => name);
}

/** In a cycle of imports, a declared function can run before the file does. A bare `var` is the usual way to allow for that. */
function exposedToCycles(source: Source): string[] {
  const imports = source.program.body.some((node) => 'source' in node && node.source);
  const hoisted = source.functions.filter(({ node, parent }) => !parent && node.type === 'FunctionDeclaration');
  return topLevelVariables(source)
    .filter(
      (variable) => imports && declarationOf(variable)?.kind === 'let' && !variable.references.some(({ init }) => init),
    )
    .filter(({ references }) =>
      references.some(({ identifier }) => hoisted.some((fn) => contains(fn, spanOf(identifier)))),
    )
    .map(({ name }) => name);
}

function checkFunctions({ before, after }: Change): Refusal | undefined {
  for (const was of before.source.measured.filter(isEditable)) {
    const is = after.source.functionById(was.id);
    if (!is) return refuse('unsafe-edit', `The edit removes or renames ${was.name}.`, LEAVE);
    const isSame = before.source.slice(was) === after.source.slice(is);
    const refusal = !isSame && checkSignature({ before: { ...before, fn: was }, after: { ...after, fn: is } });
    if (refusal) return refusal;
  }
  return undefined;
}

/** Only the changed statements are run for evidence, so what the rest of the file and other files can see is held here. */
export function checkTopLevel(change: Change): Refusal | undefined {
  const [was, is] = [change.before.source, change.after.source];
  if (change.before.fn !== was.topLevel) return undefined;
  const added = (list: (source: Source) => string[]): string | undefined => surplus(list(is), list(was))[0];
  const [lost] = surplus(
    namesOf(was),
    topLevelVariables(is).map(({ name }) => name),
  );
  if (lost) return refuse('unsafe-edit', `The edit removes or renames the top-level name ${lost}.`, LEAVE);
  if (frameOf(was) !== frameOf(is))
    return refuse('unsafe-edit', 'The edit changes a directive, or text outside the script.', LEAVE);
  const constant = added(assignedConstants);
  if (constant)
    return refuse('changes-behaviour', `${constant} is assigned elsewhere, which throws for a const.`, LEAVE);
  if (!isModule(was) && kindsOf(was).join() !== kindsOf(is).join())
    return refuse('no-evidence', 'The file has no imports or exports, so its top-level names may be globals.', LEAVE);
  const early = added(exposedToCycles);
  if (early)
    return refuse('no-evidence', `In a cycle of imports, ${early} could be used before its declaration.`, LEAVE);
  return checkFunctions(change) ?? checkInnerTypes(change);
}
