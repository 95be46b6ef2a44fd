import type TS from 'typescript';
import type { Evidence } from '../../result/fix.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { unique } from '../../system/lists.js';
import type { Projects } from '../projects.js';
import type { EmitRule } from '../protocol.js';
import { ts } from '../typescript.js';
import { cannotVouch } from '../unchecked.js';
import { declaredNames, loadsWithoutEffect, onlyDeclares } from './effects.js';
import { emit, type EmittedCode } from './emitted-code.js';

const LEAVE = 'Leave this finding to a person.';
const recent = new Map<string, EmittedCode>();

function emitCached(...args: Parameters<typeof emit>): EmittedCode {
  const key = `${args[0]} ${args[3]} ${args[1]}`;
  if (recent.size > 200) recent.clear();
  return recent.get(key) ?? recent.set(key, emit(...args)).get(key)!;
}

function checkModules(projects: Projects, file: string, was: EmittedCode, is: EmittedCode): Refusal | undefined {
  const orderOf = ({ modules }: EmittedCode): string[] => unique(modules.map(({ specifier }) => specifier));
  const [before, after] = [orderOf(was), orderOf(is)];
  const added = after.find((specifier) => !before.includes(specifier));
  if (added)
    return refuse('changes-behaviour', `The file would load ${added}, which it did not before.`, 'Use `import type`.');
  if (before.join() === after.join()) return undefined;
  const bare = new Set(was.modules.filter(({ isBare }) => isBare).map(({ specifier }) => specifier));
  const matters = (specifier: string): boolean => bare.has(specifier) || !loadsWithoutEffect(projects, specifier, file);
  const [had, has] = [before.filter(matters), after.filter(matters)];
  // Even a module without effects may read what a polyfill or `dotenv/config` has set up.
  const loadedBefore = (order: string[], specifier: string): string =>
    order
      .slice(0, order.indexOf(specifier))
      .filter((other) => after.includes(other))
      .sort()
      .join();
  const moved =
    had.find((specifier, index) => has[index] !== specifier) ??
    [...bare].find((specifier) => loadedBefore(before, specifier) !== loadedBefore(after, specifier));
  if (!moved) return undefined;
  return refuse(
    'no-evidence',
    `Loading ${moved} may have an effect, and it would ${after.includes(moved) ? 'load at another time' : 'no longer load'}.`,
    LEAVE,
  );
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
      rule === 'less-unused-code' &&
      !is.names.has('eval') &&
      names.length > 0 &&
      !names.some((name) => is.names.has(name)) &&
      !node.getText().startsWith('export');
    if (other?.form === form || (isUnneeded && isSameMacro(node, other?.node))) next += 1;
    else if (!isUnneeded || !onlyDeclares(node, was)) return node;
  }
  return is.statements[next]?.node;
}

function metadataOf({ statements }: EmittedCode): string {
  return statements.flatMap(({ node }) => node.getText().match(/__metadata\(.*/g) ?? []).join();
}

/** Compares the JavaScript that two texts of a file compile to, under the repo's own options. */
export function compareEmit(
  projects: Projects,
  file: string,
  before: string,
  after: string,
  rule: EmitRule,
): Evidence | Refusal {
  const options = projects.configsOf(file)[0]?.options;
  const [was, is] = [before, after].map((text) => emitCached(file, text, options, rule === 'less-async')) as [
    EmittedCode,
    EmittedCode,
  ];
  if (was.isModule && !is.isModule)
    return refuse('changes-behaviour', 'The file would turn from a module into a script.', LEAVE);
  if (rule === 'less-unused-code' && !was.isModule)
    return refuse('no-evidence', 'The file is not an ES module, so its names may be global.', LEAVE);
  const different = firstDifference(was, is, rule);
  if (different && options?.emitDecoratorMetadata && rule === 'same' && metadataOf(was) !== metadataOf(is))
    return cannotVouch(file, 'emitDecoratorMetadata turns this type into running code');
  if (different)
    return refuse(
      rule === 'less-unused-code' ? 'no-evidence' : 'changes-behaviour',
      `The emitted JavaScript would change at: ${different.getText().split('\n')[0]!.slice(0, 80)}`,
      'Change nothing but types.',
    );
  const rebound = [...was.bindings, ...is.bindings].find(
    ([name]) => was.bindings.get(name) !== is.bindings.get(name) && is.names.has(name),
  );
  if (rebound) return refuse('changes-behaviour', `The code still uses the import ${rebound[0]}.`, LEAVE);
  const formOf = ({ modules, bindings, statements }: EmittedCode): string =>
    JSON.stringify([modules, [...bindings].sort(), statements.map(({ form }) => form)]);
  return (
    checkModules(projects, file, was, is) ??
    (rule !== 'less-async' && formOf(was) === formOf(is) ? 'identical' : 'analysed')
  );
}
