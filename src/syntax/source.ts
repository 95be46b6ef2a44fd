import { createRequire } from 'node:module';
import type { ScopeManager } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { visitorKeys } from '@typescript-eslint/visitor-keys';
import { isComponent, isSvelte, isTypeScript } from '../frameworks/file-types.js';
import { scriptsOf } from '../frameworks/vue-blocks.js';
import { contains, type Span } from './ast.js';
import { isEditable, measureFunctions, topLevelOf, type Measured, type MeasuredFunction } from './functions.js';
import * as eslintScope from 'eslint-scope';
import * as espree from 'espree';

const require = createRequire(import.meta.url);

export type Program = TSESTree.Program & { tokens: TSESTree.Token[]; comments: TSESTree.Comment[] };

type Language = 'jsx' | 'ts' | 'tsx';

export function parseJavaScript(text: string, sourceType: 'module' | 'commonjs'): Program {
  const options = { range: true, tokens: true, comment: true, ecmaFeatures: { jsx: true }, sourceType };
  return espree.parse(text, { ...options, ecmaVersion: 'latest' }) as unknown as Program;
}

/** The trees that TypeScript's parser made. */
const fromTypeScript = new WeakSet<Program>();

function parseTypeScript(language: Language, text: string): Program {
  // Loading TypeScript takes half a second, which a JavaScript repo need not pay.
  const { parse } =
    require('@typescript-eslint/typescript-estree') as typeof import('@typescript-eslint/typescript-estree');
  const program = parse(text, {
    filePath: `source.${language}`,
    range: true,
    tokens: true,
    comment: true,
    jsDocParsingMode: 'none',
  }) as Program;
  fromTypeScript.add(program);
  return program;
}

function parseProgram(language: Language, text: string): Program {
  if (language !== 'jsx') return parseTypeScript(language, text);
  try {
    return parseJavaScript(text, 'module');
  } catch (error) {
    // espree knows no decorators.
    if (String(error).includes("Unexpected character '@'")) return parseTypeScript(language, text);
    if (/^(import|export)\s/m.test(text)) throw error;
    return parseJavaScript(text, 'commonjs');
  }
}

/** The two analysers give results of one shape, but each needs its own parser's tree. */
function analyseScopes(program: Program): ScopeManager {
  if (fromTypeScript.has(program)) {
    const { analyze } =
      require('@typescript-eslint/scope-manager') as typeof import('@typescript-eslint/scope-manager');
    return analyze(program, { sourceType: 'module', lib: [] });
  }
  const options = {
    ecmaVersion: 2026,
    sourceType: 'module',
    jsx: true,
    ignoreEval: true,
    optimistic: true,
    childVisitorKeys: visitorKeys,
  };
  return eslintScope.analyze(program as never, options as never) as unknown as ScopeManager;
}

/** A file's text with its tree and its measured functions. Throws when the text does not parse. */
export class Source {
  readonly language: Language;
  /** The parts of the text that are code: all of it, but in a Vue or Svelte component. */
  readonly scripts: Span[];
  readonly program: Program;
  readonly measured: Measured[];
  readonly functions: MeasuredFunction[];
  readonly topLevel: MeasuredFunction;
  private scopeManager: ScopeManager | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const component = isComponent(file) ? scriptsOf(text) : undefined;
    // The compiler reads Vue's components only, so nothing would check the types here.
    if (isSvelte(file) && component?.language && component.language !== 'js')
      throw new Error('nightmend edits Svelte components only where their script is JavaScript');
    const name = component ? `script.${component.language}` : file;
    this.language = !isTypeScript(name) ? 'jsx' : name.endsWith('x') ? 'tsx' : 'ts';
    this.scripts = component?.spans ?? [{ start: 0, end: text.length }];
    this.program = parseProgram(this.language, component?.code ?? text);
    this.topLevel = topLevelOf(this.program, text.length);
    this.measured = measureFunctions(this.program);
    this.functions = this.measured.filter(isEditable);
  }

  get isTyped(): boolean {
    return this.language !== 'jsx';
  }

  get scopes(): ScopeManager {
    return (this.scopeManager ??= analyseScopes(this.program));
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** Outermost first. */
  measuredAround(span: Span): Measured[] {
    return this.measured.filter((measured) => contains(measured, span));
  }

  functionById(id: string): MeasuredFunction | undefined {
    return id === this.topLevel.id ? this.topLevel : this.functions.find((fn) => fn.id === id);
  }

  /** The function around a finding. */
  functionOf(finding: { function: string | null }): MeasuredFunction | undefined {
    return finding.function === null ? undefined : this.functionById(finding.function);
  }
}

export function tryParse(file: string, text: string): Source | Error {
  try {
    return new Source(file, text);
  } catch (error) {
    return error as Error;
  }
}
