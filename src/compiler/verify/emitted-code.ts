import type TS from 'typescript';
import { isTypeScript, isVue } from '../../frameworks/file-types.js';
import { namesOutsideScripts, scriptsOf } from '../../frameworks/vue-blocks.js';
import { descendants } from '../nodes.js';
import { ts } from '../typescript.js';

const { SyntaxKind, JsxEmit } = ts;

/** A module that a file loads. */
export interface LoadedModule {
  specifier: string;
  /** `import 'a'`, which is there for its effect. */
  isBare: boolean;
  /** How many statements stand above it. In CommonJS, they run first. */
  position: number;
}

/** The JavaScript that a file compiles to, in a form that layout, quotes and needless parentheses do not change. */
export interface EmittedCode {
  modules: LoadedModule[];
  /** What each imported name stands for. */
  bindings: Map<string, string>;
  /** The statements other than imports. */
  statements: { node: TS.Statement; form: string }[];
  /** Every name that those statements mention. */
  names: Set<string>;
  isModule: boolean;
}

/** A component's scripts, followed by a use of every name that its template may need. */
function scriptOf(file: string, text: string): { name: string; code: string } {
  if (!isVue(file)) return { name: file, code: text };
  const { code, language = 'js' } = scriptsOf(text);

  const isName = (word: string): boolean =>
    /^\D/.test(word) && !(ts as { stringToToken?(text: string): unknown }).stringToToken?.(word);
  const used = [...namesOutsideScripts(text)].filter(isName).sort();
  return { name: `${file}.${language}`, code: `${code}\n;export const __template = [${used.join(', ')}];` };
}

function formOf(node: TS.Node, names: Set<string>, ignoresAsync: boolean): string {
  if (ts.isParenthesizedExpression(node)) return formOf(node.expression, names, ignoresAsync);
  if (ts.isEmptyStatement(node) || (ignoresAsync && node.kind === SyntaxKind.AsyncKeyword)) return '';
  if (
    ts.isPropertyAssignment(node) &&
    node.name.getText() === node.initializer.getText() &&
    ts.isIdentifier(node.name) &&
    node.name.text !== '__proto__'
  )
    return `(${SyntaxKind.ShorthandPropertyAssignment} 0${formOf(node.name, names, ignoresAsync)})`;
  if (ts.isJsxText(node)) return node.text.replace(/\s*\n\s*/g, ' ').trim();
  if (ts.isIdentifier(node) && !(ts.isPropertyAccessExpression(node.parent) && node.parent.name === node))
    names.add(node.text);
  // JSX that is left for a bundler may become calls of one of these.
  if (ts.isJsxOpeningLikeElement(node) || ts.isJsxOpeningFragment(node))
    for (const name of ['React', 'h', 'jsx', 'Fragment']) names.add(name);
  let form = `${node.kind} ${node.flags & (ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain)}`;
  if ('text' in node) form += JSON.stringify(node.text);
  if ('operator' in node) form += String(node.operator);
  ts.forEachChild(node, (child) => void (form += formOf(child, names, ignoresAsync)));
  return `(${form})`;
}

export interface EmitOptions {
  /** tsc and SWC leave out an import that is unused or only a type. Node and Babel 8 keep each that is not marked as a type. */
  keepsImports: boolean;
  ignoresAsync?: boolean;
}

export function emit(
  file: string,
  text: string,
  given: TS.CompilerOptions = {},
  { keepsImports, ignoresAsync = false }: EmitOptions,
): EmittedCode {
  const { name, code } = scriptOf(file, text);

  const { experimentalDecorators, useDefineForClassFields, jsx, jsxFactory, jsxFragmentFactory, jsxImportSource } =
    given;
  const compilerOptions: TS.CompilerOptions = {
    ...{ experimentalDecorators, useDefineForClassFields, jsxFactory, jsxFragmentFactory, jsxImportSource },
    verbatimModuleSyntax: keepsImports || !isTypeScript(name),
    // The development runtime records line numbers.
    jsx: jsx === JsxEmit.ReactJSXDev ? JsxEmit.ReactJSX : (jsx ?? JsxEmit.Preserve),
    module: (ts.ModuleKind as { Preserve?: TS.ModuleKind }).Preserve ?? ts.ModuleKind.ESNext,
    target: ts.ScriptTarget.ESNext,
    removeComments: true,
  };
  const fileName = name.replace(/(\.d)?\.[cm]?ts$/, '.ts').replace(/\.[cm]?js$/, '.jsx');
  const output = ts.transpileModule(code, { fileName, compilerOptions }).outputText;
  const { statements } = ts.createSourceFile('emitted.jsx', output, ts.ScriptTarget.ESNext, true);

  const emitted: EmittedCode = {
    modules: [],
    bindings: new Map(),
    statements: [],
    names: new Set(),
    isModule: isVue(file) || ts.isExternalModule(ts.createSourceFile(fileName, code, ts.ScriptTarget.ESNext)),
  };
  for (const node of statements) {
    const specifier =
      ts.isImportDeclaration(node) || ts.isExportDeclaration(node)
        ? (node.moduleSpecifier as TS.StringLiteral | undefined)?.text
        : undefined;
    if (specifier !== undefined)
      emitted.modules.push({
        specifier,
        isBare: ts.isImportDeclaration(node) && !node.importClause,
        position: emitted.statements.length,
      });
    if (ts.isImportDeclaration(node)) {
      const { importClause: clause, attributes } = node;
      const bind = (local: TS.Identifier, exported: string): unknown =>
        emitted.bindings.set(local.text, `${specifier} ${exported} ${attributes?.getText()}`);
      if (clause?.name) bind(clause.name, 'default');
      for (const space of descendants(node, ts.isNamespaceImport)) bind(space.name, '*');
      for (const named of descendants(node, ts.isImportSpecifier))
        bind(named.name, (named.propertyName ?? named.name).text);
    } else if (!ts.isEmptyStatement(node) && node.getText() !== 'export {};') {
      emitted.statements.push({ node, form: formOf(node, emitted.names, ignoresAsync) });
    }
  }
  return emitted;
}
