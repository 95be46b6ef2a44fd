import type TS from 'typescript';
import { isVue } from '../../frameworks/file-types.js';
import { scriptsOf } from '../../frameworks/vue-blocks.js';
import type { Span } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { lineEndAt } from '../../syntax/file-style.js';
import { indentAt, lineAround, lineStart } from '../../syntax/lines.js';
import { groupBy } from '../../system/lists.js';
import type { Cast, FunctionWithBody } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import type { NeededImport } from './type-names.js';
import { TypeWriter } from './type-writer.js';

/** Whether an expression can stand before `.`, `(` or `as` without parentheses. */
function bindsTightly(node: TS.Expression): boolean {
  const isBareNew = ts.isNewExpression(node) && !node.arguments;
  return (
    ts.isLeftHandSideExpression(node) && !isBareNew && !ts.isNumericLiteral(node) && !ts.isFunctionExpression(node)
  );
}

/** Whether an expression stands where any other could, so that parentheses around it say nothing. */
function standsFree(node: TS.Expression): boolean {
  const { parent } = node;
  if (ts.isCallOrNewExpression(parent)) return parent.expression !== node;
  return (
    ts.isVariableDeclaration(parent) ||
    ts.isReturnStatement(parent) ||
    ts.isPropertyAssignment(parent) ||
    ts.isParenthesizedExpression(parent) ||
    ts.isTemplateSpan(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    (ts.isBinaryExpression(parent) && parent.right === node && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken)
  );
}

/** Collects the edits of one suggestion, with the imports that its types need. */
export class EditBuilder {
  private readonly edits = new Map<string, Edit[]>();
  private readonly writers = new Map<TS.SourceFile, TypeWriter>();
  private touchesGeneratedCode = false;

  constructor(private readonly program: TypedProgram) {}

  writerAt(node: TS.Node): TypeWriter {
    const file = node.getSourceFile();
    if (!this.writers.has(file)) this.writers.set(file, new TypeWriter(this.program, node));
    return this.writers.get(file)!;
  }

  private add(file: string, edit: Edit): void {
    this.edits.set(file, [...(this.edits.get(file) ?? []), edit]);
  }

  replace(node: TS.Node, text: string, from = node.getStart(), to = node.end): this {
    const place = this.program.placeOf(node, from, to);
    if (place) this.add(place.file, { start: place.start, end: place.end, text });
    else this.touchesGeneratedCode = true;
    return this;
  }

  insert(near: TS.Node, at: number, text: string): this {
    return this.replace(near, text, at, at);
  }

  /** Removes `: T`. */
  removeAnnotation(annotation: TS.TypeNode): this {
    return this.replace(annotation, '', annotation.pos - 1);
  }

  /** Removes a cast, and the parentheses that only it needed. */
  removeCast(cast: Cast): this {
    const { expression, parent } = cast;
    if (
      ts.isPropertyAssignment(parent) &&
      ts.isAsExpression(cast) &&
      ts.isIdentifier(expression) &&
      parent.name.getText() === expression.text
    )
      return this.replace(cast, '', parent.getStart(), expression.getStart()).replace(cast, '', expression.end);
    const opensBlock = expression.getText().startsWith('{') && !standsFree(parent as TS.Expression);
    const outer =
      ts.isParenthesizedExpression(parent) && !opensBlock && (bindsTightly(expression) || standsFree(parent))
        ? parent
        : cast;
    const keepsChain =
      outer !== cast &&
      ts.isOptionalChain(expression) &&
      !standsFree(outer) &&
      !(outer.parent as TS.PropertyAccessExpression).questionDotToken;
    const whole = keepsChain ? cast : outer;
    const isNeedless =
      ts.isParenthesizedExpression(expression) &&
      standsFree(whole) &&
      !/,/.test(expression.expression.getChildAt(1)?.getText() ?? '');
    const kept = isNeedless ? expression.expression : expression;
    // Without semicolons, a line that starts with a parenthesis needs one before it.
    const guarded =
      whole !== cast &&
      /\n[ \t]*;$/.test(cast.getSourceFile().text.slice(Math.max(whole.getStart() - 200, 0), whole.getStart())) &&
      /^\w/.test(kept.getText());
    if (whole.getStart() < kept.getStart()) this.replace(cast, '', whole.getStart() - Number(guarded), kept.getStart());
    return kept.end < whole.end ? this.replace(cast, '', kept.end, whole.end) : this;
  }

  cast(value: TS.Expression, type: string): this {
    const [open, close] = standsFree(value) ? ['', ''] : ['(', ')'];
    const [inner, innerEnd] = bindsTightly(value) ? ['', ''] : ['(', ')'];
    if (open || inner) this.insert(value, value.getStart(), open + inner);
    return this.insert(value, value.end, `${innerEnd} as ${type}${close}`);
  }

  /** Adds `: T` after a variable's or a parameter's name. */
  annotate(declaration: TS.VariableDeclaration | TS.ParameterDeclaration, type: string): this {
    const { name, parent } = declaration;
    if (!ts.isParameter(declaration)) return this.insert(name, name.end, `: ${type}`);
    const { end } = declaration.questionToken ?? name;
    if (this.closingParenthesis(parent)) return this.insert(name, end, `: ${type}`);
    return this.insert(name, name.getStart(), '(').insert(name, end, `: ${type})`);
  }

  annotateReturn(fn: FunctionWithBody, type: string): this {
    const closing = this.closingParenthesis(fn);
    if (closing) return this.insert(fn, closing.end, `: ${type}`);
    const [only] = fn.parameters;
    return this.insert(fn, only!.getStart(), '(').insert(fn, only!.end, `): ${type}`);
  }

  /** Declares it above the top-level statement that holds a node, and above that statement's comments. */
  declareInterface(near: TS.Node, name: string, members: string[], isExported = false): this {
    const { program } = this;
    const file = near.getSourceFile();
    let statement = near;
    // In a Vue component, the statements further out are generated code.
    for (let node = near; node !== file; node = node.parent)
      if (ts.isStatement(node) && program.placeOf(node)) statement = node;
    let from = statement.getStart();
    for (const { pos, end } of ts.getLeadingCommentRanges(file.text, statement.pos)?.reverse() ?? []) {
      if (/\n\s*\n/.test(file.text.slice(end, from)) || file.text.startsWith('///', pos)) break;
      from = pos;
    }
    const place = program.placeOf(statement, from);
    this.touchesGeneratedCode ||= !place;
    if (!place) return this;
    const text = program.textOf(file);
    const start = lineStart(text, place.start);
    const margin = indentAt(text, place.start);
    const indent = new RegExp(`[{(]\\r?\\n${margin}([ \\t]+)\\S`).exec(text.slice(start))?.[1] ?? '  ';
    const semicolon = /;\s*$/m.test(text) ? ';' : '';
    const lines = [
      `${isExported && !isVue(place.file) ? 'export ' : ''}interface ${name} {`,
      ...members.map((member) => indent + member + semicolon),
      '}',
    ];
    const eol = lineEndAt(text, start);
    const gap = start > 0 && /[^\s>]\s*$/.test(lineAround(text, start - 1)) ? eol : '';
    this.add(place.file, { start, end: start, text: gap + lines.map((line) => margin + line + eol).join('') + eol });
    return this;
  }

  private closingParenthesis(fn: TS.Node): TS.Node | undefined {
    return fn.getChildren().find(({ kind }) => kind === ts.SyntaxKind.CloseParenToken);
  }

  /** Joins an import of the same module where there is one, and follows the file's way of importing types. */
  private addImports(file: TS.SourceFile, quote: string, needed: NeededImport[]): void {
    const { program } = this;
    const imports = file.statements.filter(ts.isImportDeclaration).filter((node) => program.placeOf(node));
    const [name, text] = [program.nameOf(file), program.textOf(file)];
    const isInline = /\bimport [^;'"]*[{,]\s*type \w/.test(text);

    for (const [specifier, group] of groupBy(needed, (each) => each.specifier)) {
      const names = group.map((each) => each.name).sort();
      const same = imports.filter(({ moduleSpecifier }) => (moduleSpecifier as TS.StringLiteral).text === specifier);
      const lastName = ({ importClause }: TS.ImportDeclaration): TS.Node | undefined =>
        importClause?.namedBindings && ts.isNamedImports(importClause.namedBindings)
          ? importClause.namedBindings.elements.at(-1)
          : undefined;
      const [ofTypes, ofValues] = [true, false].map((isTypeOnly) =>
        same.find((node) => lastName(node) && node.importClause!.isTypeOnly === isTypeOnly),
      );
      const joined = ofTypes ?? (isInline ? ofValues : undefined);
      if (joined) {
        const prefix = joined === ofValues ? 'type ' : '';
        const last = lastName(joined)!;
        const gap = /\r?\n[ \t]*$/.exec(file.text.slice(last.pos, last.getStart()))?.[0] ?? ' ';
        for (const each of names) this.insert(joined, last.end, `,${gap}${prefix}${each}`);
        continue;
      }
      const neighbour = same.at(-1) ?? imports.findLast(({ importClause }) => importClause) ?? imports.at(-1);
      // In a file without semicolons, the one of a later `;(` belongs to the import.
      const end = neighbour && (neighbour.attributes ?? neighbour.moduleSpecifier).end;
      const semicolon = (end ? file.text[end] === ';' : /;\s*$/m.test(text)) ? ';' : '';
      const line = `import type { ${names.join(', ')} } from ${quote}${specifier}${quote}${semicolon}`;
      this.add(
        name,
        neighbour
          ? afterLine(text, program.placeOf(neighbour, undefined, end! + semicolon.length)!, line)
          : atTop(name, file, text, line),
      );
    }
  }

  /** Nothing, if an edit lies in code that Vue's tools generated. */
  build(isLastResort = false): Suggestion[] {
    for (const [file, { names, quote }] of this.writers)
      if (names.imports.length > 0) this.addImports(file, quote, names.imports);
    return this.touchesGeneratedCode ? [] : [{ edits: Object.fromEntries(this.edits), isLastResort }];
  }
}

function afterLine(text: string, { start, end }: Span, line: string): Edit {
  const at = end + /^[ \t]*(\/\/[^\r\n]*)?/.exec(text.slice(end, end + 400))![0].length;
  return { start: at, end: at, text: lineEndAt(text, end) + indentAt(text, start) + line };
}

/** The first import of a file goes below its header and its directives, such as 'use client'. */
function atTop(name: string, file: TS.SourceFile, text: string, line: string): Edit {
  const eol = lineEndAt(text, 0);
  if (isVue(name)) {
    const { start } = scriptsOf(text).spans.at(-1)!;
    return { start, end: start, text: eol + line + eol };
  }
  const directive = file.statements.findLast((_, index, all) =>
    all.slice(0, index + 1).every((node) => ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression)),
  );
  if (directive) return { start: directive.end, end: directive.end, text: eol + eol + line };
  // A header is set off by an empty line. A comment without one belongs to the first statement.
  const start = /^[^]*(\r?\n){2}|^#!.*\r?\n|^(\/\/\/.*\r?\n)*/.exec(text.slice(0, file.statements[0]?.getStart()))![0]
    .length;
  return { start, end: start, text: line + eol + eol };
}
