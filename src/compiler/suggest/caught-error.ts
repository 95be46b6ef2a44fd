import type TS from 'typescript';
import { isTestFile } from '../../system/test-files.js';
import { accessOn, assignedTo } from '../nodes.js';
import type { Suggestion } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';
import type { TypeWriter } from './type-writer.js';
import { UsageShape, UsageReader } from './usage-shape.js';

/** More casts in one handler read worse than the `any` did. */
const MAX_CASTS = 3;
const MAX_INLINE_LENGTH = 50;
const OF_ERROR = ['message', 'name', 'stack'];

/** The repo's one exported error class or interface that has all these properties. */
function ownErrorType(program: TypedProgram, keys: string[]): TS.Type | undefined {
  const declarations = program.ownFiles
    .filter((file) => !isTestFile(program.nameOf(file)))
    .flatMap((file) => [...file.statements])
    .filter((node) => ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node))
    .filter(({ name, typeParameters }) => /(Error|Exception)$/.test(name?.text ?? '') && !typeParameters);
  const fitting = declarations
    .map((node) => program.checker.getDeclaredTypeOfSymbol(program.symbolOf(node.name!)!))
    .filter((type) => keys.every((key) => type.getProperty(key)));
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** The type that says what the handler already assumes: a named one where the project has it. */
function errorTypeFor(
  program: TypedProgram,
  writer: TypeWriter,
  shape: UsageShape,
  handler: string,
): string | undefined {
  const { names, quote } = writer;
  const keys = [...shape.properties.keys()];
  if (shape.isOpaque || keys.length === 0) return undefined;
  if (keys.every((key) => OF_ERROR.includes(key))) return 'Error';
  const own = ownErrorType(program, keys);
  const ownName = own && writer.write(own);
  if (ownName) return ownName;
  const axiosError = keys.includes('response') ? names.exportOf('axios', 'AxiosError') : undefined;
  if (axiosError) {
    const data = shape.properties.get('response')!.properties.get('data');
    const body = data?.properties.size ? data.write(quote, true) : '';
    const name = body === undefined ? undefined : names.nameOf(axiosError);
    return name && (body ? `${name}<${body}>` : name);
  }
  if (keys.includes('code') && /\bcode [=!]==? ['"]E[A-Z]+['"]/.test(handler) && names.inScope('NodeJS'))
    return 'NodeJS.ErrnoException';
  const inline = shape.write(quote, true);
  return inline && inline.length <= MAX_INLINE_LENGTH ? inline : undefined;
}

/** `catch (e: any)` becomes `unknown`. Where properties are read without a guard, each read says what it takes the error for. */
export function suggestForCaughtError(
  program: TypedProgram,
  declaration: TS.VariableDeclaration | TS.ParameterDeclaration,
): Suggestion[] {
  const { options } = program.config;
  const isUnknownByDefault = !ts.isParameter(declaration) && (options.useUnknownInCatchVariables ?? options.strict);
  const asUnknown = (): EditBuilder => {
    const builder = new EditBuilder(program);
    if (!declaration.type) return builder.annotate(declaration, 'unknown');
    return isUnknownByDefault
      ? builder.removeAnnotation(declaration.type)
      : builder.replace(declaration.type, 'unknown');
  };
  const uses = program.usesOf(declaration);
  if (!ts.isIdentifier(declaration.name) || uses.some(assignedTo)) return [];
  const guard = new RegExp(`\\b${declaration.name.text} instanceof |\\bis[A-Z]\\w*\\(${declaration.name.text}\\)`);
  const handler = declaration.parent.getText();
  const reads = uses.filter((use) => accessOn(use) && program.typeOf(use).flags & ts.TypeFlags.Any);
  const plain = reads.length === 0 || guard.test(handler) ? asUnknown().build() : [];
  if (reads.length === 0 || reads.length > MAX_CASTS) return plain;

  const builder = asUnknown();
  const writer = builder.writerAt(declaration);
  const shape = new UsageShape();
  const reader = new UsageReader(program, new EditBuilder(program).writerAt(declaration));
  for (const read of reads) reader.read(read, shape);
  const type = errorTypeFor(program, writer, shape, handler);
  for (const read of type ? reads : []) builder.cast(read, type!);
  return [...plain, ...(type ? builder.build() : [])];
}
