import { isBuiltin } from 'node:module';
import path from 'node:path';
import type TS from 'typescript';
import { fileTypeOf } from '../../frameworks/file-types.js';
import { LOADS_WITHOUT_EFFECT, packageOfSpecifier } from '../../frameworks/packages.js';
import type { Assumption } from '../../result/proposal.js';
import { firmest, lacksAssumption, refuse, type Refusal } from '../../result/reasons.js';
import { groupBy } from '../../system/lists.js';
import { assignedTo, hasBody, hasModifier, visit } from '../nodes.js';
import type { Projects } from '../projects.js';
import { ts } from '../typescript.js';
import { declaredNames } from './effects.js';
import { emit, type EmittedCode, type LoadedModule } from './emitted-code.js';

/** What running some top-level code can do: nothing that depends on when it runs, read state that others may set, or anything. */
const Load = { Inert: 0, Reads: 1, Writes: 2 } as const;
type Load = (typeof Load)[keyof typeof Load];

const worst = (loads: Load[]): Load => loads.reduce((a, b) => (b > a ? b : a), Load.Inert);

/** Calls that only make a value, and call none of their arguments. */
const MAKES_A_VALUE =
  /^(Symbol(\.for)?|Object\.(keys|values|entries)|(Weak)?(Map|Set)|RegExp|Number|String|Boolean|Math\.(?!random)\w+)$/;
const MAKES_A_COMPONENT =
  /^react (forwardRef|memo|lazy|createContext|createRef) |^vue (ref|shallowRef|reactive|computed|defineComponent) /;
/** What an enum compiles to. */
const ENUM = /^\(function \(([\w$]+)\) \{(\s*\1\[[^()\n]*;)*\s*\}\)\(\1 \|\| \(\1 = \{\}\)\);$/;
const DATA = /\.(json|svg|png|jpe?g|gif|webp|avif)$/;

function onlyMakesAValue(
  { expression, arguments: given }: TS.CallExpression | TS.NewExpression,
  { bindings }: EmittedCode,
): boolean {
  const callee = expression.getText();
  const [owner = '', member] = callee.split('.');
  if (callee === 'Object.freeze')
    return given!.every((value) => ts.isObjectLiteralExpression(value) || ts.isArrayLiteralExpression(value));
  const imported = bindings.get(owner);
  return imported
    ? MAKES_A_COMPONENT.test(member ? imported.replace(/ (default|\*) /, ` ${member} `) : imported)
    : MAKES_A_VALUE.test(callee);
}

function loadOfStatement(statement: TS.Statement, code: EmittedCode): Load {
  if (ts.isExportDeclaration(statement) || ENUM.test(statement.getText())) return Load.Inert;
  const declares =
    ts.isVariableStatement(statement) || ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement);
  if (!declares && !ts.isExportAssignment(statement)) return Load.Writes;
  const own = new Set(code.statements.flatMap(({ node }) => declaredNames(node)));
  const loads: Load[] = [];
  visit(statement, (node) => {
    const { parent } = node;
    const runsLater =
      (hasBody(parent) && !ts.isDecorator(node) && parent.name !== node) ||
      (ts.isPropertyDeclaration(parent) &&
        parent.initializer === node &&
        !hasModifier(parent, ts.ModifierFlags.Static));
    if (runsLater) return false;
    const acts =
      (ts.isCallOrNewExpression(node) && !onlyMakesAValue(node, code)) ||
      (ts.isExpression(node) && assignedTo(node)) ||
      ts.isDecorator(node) ||
      ts.isClassStaticBlockDeclaration(node) ||
      ts.isTaggedTemplateExpression(node) ||
      ts.isAwaitExpression(node) ||
      ts.isDeleteExpression(node) ||
      ts.isPostfixUnaryExpression(node) ||
      (ts.isPrefixUnaryExpression(node) && /^(\+\+|--)/.test(node.getText()));
    const isReference =
      ts.isIdentifier(node) &&
      ((parent as TS.NamedDeclaration).name !== node || ts.isShorthandPropertyAssignment(parent));
    if (acts) loads.push(Load.Writes);
    else if (isReference && !own.has(node.text) && node.text !== 'undefined') loads.push(Load.Reads);
    return true;
  });
  return worst(loads);
}

/** The repo's file that an import names, also from a file that is in no project. */
function ownModule(projects: Projects, specifier: string, from: string): string | undefined {
  const [config] = projects.configsOf(from);
  const resolved = config?.resolve(specifier, projects.absolute(from));
  if (resolved || !specifier.startsWith('.')) return resolved && path.relative(projects.root, resolved);
  const base = path.join(path.dirname(from), specifier);
  return ['', '.js', '.jsx', '.mjs', '/index.js']
    .map((ending) => base + ending)
    .find((file) => ts.sys.fileExists(projects.absolute(file)));
}

/** By the repo's files. One that is still being read counts as writing, since in a cycle of imports the way in matters. */
const knownLoads = new Map<string, Load>();

function loadOfFile(projects: Projects, file: string): Load {
  if (knownLoads.has(file)) return knownLoads.get(file)!;
  knownLoads.set(file, Load.Writes);
  const isScript = (fileTypeOf(file)?.code ?? 'component') !== 'component' && !/\.d\.[cm]?ts$/.test(file);
  if (!isScript || projects.repo.tooDeep.has(projects.absolute(file))) return Load.Writes;
  const code = emit(file, projects.textOf(file, {}), projects.configsOf(file)[0]?.options, { keepsImports: true });
  let load = worst(code.statements.map(({ node }) => loadOfStatement(node, code)));
  for (const module of code.modules)
    if (load !== Load.Writes) load = worst([load, loadOfModule(projects, module, file)]);
  return knownLoads.set(file, load).get(file)!;
}

function loadOfModule(projects: Projects, { specifier, isBare }: LoadedModule, from: string): Load {
  if (isBare) return Load.Writes;
  if (DATA.test(specifier)) return Load.Inert;
  const file = ownModule(projects, specifier, from);
  if (file) return loadOfFile(projects, file);
  const hasNoEffect =
    isBuiltin(specifier) ||
    LOADS_WITHOUT_EFFECT.test(specifier) ||
    projects.repo.installed(packageOfSpecifier(specifier) ?? '.', from)?.sideEffects === false;
  // Even so it may look for a global, as Vue does for `document`.
  return hasNoEffect ? Load.Reads : Load.Writes;
}

/** An import, or a statement that stands above one. */
interface Step {
  key: string;
  name: string;
  load(): Load;
  /** It may change how later modules are found, as a loader's hook or a mock does. */
  isBarrier: boolean;
}

function stepsOf(projects: Projects, file: string, code: EmittedCode, statementCount: number): Step[] {
  const bare = new Set(code.modules.filter(({ isBare }) => isBare).map(({ specifier }) => specifier));
  const modules = [...groupBy(code.modules, ({ specifier }) => specifier)].map(([specifier, [first]]) => ({
    at: first!.position - 0.5,
    key: specifier,
    name: specifier,
    load: () => loadOfModule(projects, { ...first!, isBare: bare.has(specifier) }, file),
    isBarrier: bare.has(specifier),
  }));
  const statements = code.statements.slice(0, statementCount).map(({ node, form }, at) => {
    const load = loadOfStatement(node, code);
    return {
      at,
      key: form,
      name: `\`${node.getText().split('\n')[0]!.slice(0, 40)}\``,
      load: () => load,
      isBarrier: load === Load.Writes,
    };
  });
  return [...modules, ...statements].sort((a, b) => a.at - b.at);
}

function maySeeEachOther(a: Step, b: Step): boolean {
  if (a.isBarrier || b.isBarrier) return true;
  const loads = [a.load(), b.load()];
  return loads.includes(Load.Writes) && !loads.includes(Load.Inert);
}

const NOT_NEEDED: Assumption = {
  code: 'load-not-needed',
  effect: 'same',
  title: 'Stop loading modules that no running code uses',
  sentence: 'It assumes that none of these modules is imported for what it does as it loads.',
};
const IN_ANY_ORDER: Assumption = {
  code: 'load-order',
  effect: 'same',
  title: 'Reorder imports',
  sentence:
    'It assumes that no module depends on what another does as it loads. An import without names passes no other.',
};

/** A module may stop loading only if its load does nothing, and two may change places only if neither load can see the other. */
export function checkLoadOrder(
  projects: Projects,
  file: string,
  was: EmittedCode,
  is: EmittedCode,
): Refusal | undefined {
  const count = Math.max(0, ...[...was.modules, ...is.modules].map(({ position }) => position));
  const [before, after] = [was, is].map((code) => stepsOf(projects, file, code, count)) as [Step[], Step[]];
  const loads = ({ modules }: EmittedCode, key: string): boolean => modules.some(({ specifier }) => specifier === key);
  const added = is.modules.find(({ specifier }) => !loads(was, specifier));
  if (added)
    return refuse(
      'changes-behaviour',
      `The file would load ${added.specifier}, which it did not before.`,
      'Use `import type`.',
    );
  const refusals: Refusal[] = [];
  const dropped = before.filter((step) => loads(was, step.key) && !loads(is, step.key) && step.load() === Load.Writes);
  for (const lost of dropped)
    refusals.push(
      lacksAssumption(
        'no-evidence',
        `Loading ${lost.name} may have an effect, and it might no longer load.`,
        'nothing needs that module to be loaded here',
        lost.isBarrier ? undefined : NOT_NEEDED,
      ),
    );
  const places = new Map(after.map(({ key }, index) => [key, index]));
  for (const [index, first] of before.entries()) {
    const passed = before
      .slice(index + 1)
      .filter(
        (other) =>
          places.get(other.key)! < places.get(first.key)! &&
          (loads(was, first.key) || loads(was, other.key)) &&
          maySeeEachOther(first, other),
      );
    const second = passed.find(({ isBarrier }) => isBarrier) ?? passed[0];
    if (second)
      refusals.push(
        lacksAssumption(
          'no-evidence',
          `Loading ${first.name} and ${second.name} may have an effect, and they would change places.`,
          'neither depends on what the other does as it loads',
          [first, second].some(({ isBarrier }) => isBarrier) ? undefined : IN_ANY_ORDER,
        ),
      );
  }
  return firmest(refusals);
}
