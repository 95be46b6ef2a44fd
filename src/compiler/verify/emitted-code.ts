import type TS from 'typescript';
import { scriptsOf } from '../../syntax/vue.js';
import { descendants } from '../nodes.js';
import { ts } from '../typescript.js';

const { SyntaxKind, JsxEmit } = ts;

/** A module that a file loads. */
export interface LoadedModule {
  specifier: string;
  /** `import 'a'`, which is there for its effect. */
  isBare: boolean;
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

/** The names that a Vue template may use, in each of the spellings that Vue accepts. */
function namesInTemplate(text: string): Set<string> {
  const template = text.replace(
    /<(script|style)\b[^]*?<\/\1>/g,
    (block) => block.match(/v-bind\([^)]*\)/g)?.join(' ') ?? '',
  );
  const words = template.match(/[\w$]+(-[\w$]+)*/g) ?? [];
  const camel = words.map((word) => word.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()));
  return new Set([
    ...words.flatMap((word) => word.split('-')),
    ...camel,
    ...camel.map((word) => word[0]!.toUpperCase() + word.slice(1)),
  ]);
}

/** A component's scripts, followed by a use of every name that its template may need. */
function scriptOf(file: string, text: string): { name: string; code: string } {
  if (!file.endsWith('.vue')) return { name: file, code: text };
  const { code, language = 'js' } = scriptsOf(text);

  const isName = (word: string): boolean =>
    /^\D/.test(word) && !(ts as { stringToToken?(text: string): unknown }).stringToToken?.(word);
  const used = [...namesInTemplate(text)].filter(isName).sort();
  return { name: `${file}.${language}`, code: `${code}\n;export const __template = [${used.join(', ')}];` };
}

function formOf(node: TS.Node, names: Set<string>, ignoresAsync: boolean): string {
  if (ts.isParenthesizedExpression(node)) return formOf(node.expression, names, ignoresAsync);
  if (ts.isEmptyStatement(node) || (ignoresAsync && node.kind === SyntaxKind.AsyncKeyword)) return '';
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

/** Without options, as for a file in no project, every import that is not marked as a type is taken to load. */
export function emit(
  file: string,
  text: string,
  given: TS.CompilerOptions | undefined,
  ignoresAsync = false,
): EmittedCode {
  const { name, code } = scriptOf(file, text);
  const isTypeScript = /\.[cm]?tsx?$/.test(name);
  const {
    experimentalDecorators,
    emitDecoratorMetadata,
    useDefineForClassFields,
    verbatimModuleSyntax,
    preserveValueImports,
    importsNotUsedAsValues,
    jsx,
    jsxFactory,
    jsxFragmentFactory,
    jsxImportSource,
    strict,
    strictNullChecks,
  } = given ?? { verbatimModuleSyntax: true };
  const compilerOptions: TS.CompilerOptions = {
    ...{
      experimentalDecorators,
      emitDecoratorMetadata,
      useDefineForClassFields,
      preserveValueImports,
      importsNotUsedAsValues,
    },
    ...{ jsxFactory, jsxFragmentFactory, jsxImportSource, strict, strictNullChecks },
    verbatimModuleSyntax: verbatimModuleSyntax || !isTypeScript,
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
    isModule: file.endsWith('.vue') || /^\s*(import|export)\b/m.test(code),
  };
  for (const node of statements) {
    const specifier =
      ts.isImportDeclaration(node) || ts.isExportDeclaration(node)
        ? (node.moduleSpecifier as TS.StringLiteral | undefined)?.text
        : undefined;
    if (specifier !== undefined)
      emitted.modules.push({ specifier, isBare: ts.isImportDeclaration(node) && !node.importClause });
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
