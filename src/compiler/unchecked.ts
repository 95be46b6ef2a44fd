import path from 'node:path';
import type TS from 'typescript';
import { refuse, type Refusal } from '../result/reasons.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';
import { whyUnreadInProgram } from './unread-files.js';

const ASSET = /\.(css|s[ac]ss|less|svg|png|jpe?g|gif|webp|woff2?|md|html)$|^virtual:|\?/;

/** Why the compiler's silence about a file means nothing. */
export function whyUnchecked(program: TypedProgram, name: string): string | undefined {
  const file = program.file(name) as
    (TS.SourceFile & { scriptKind: TS.ScriptKind; checkJsDirective?: { enabled: boolean } }) | undefined;
  if (!file) return 'no tsconfig includes it';
  const { error } = program.config;
  if (error)
    return `TypeScript ${ts.versionMajorMinor} cannot read ${path.relative(program.repo.root, program.config.file)} (${error})`;
  const unread = whyUnreadInProgram(program.repo, name, program.textOf(file));
  if (unread) return unread;
  if (file.isDeclarationFile) return 'it is a declaration file, which no code is checked against';
  if (![ts.ScriptKind.TS, ts.ScriptKind.TSX].includes(file.scriptKind)) return 'it is not TypeScript';
  if (file.checkJsDirective?.enabled === false || /^\s*\/\/\s*@ts-nocheck/m.test(program.textOf(file)))
    return 'it has a @ts-nocheck comment';
  if (program.config.options.noCheck) return 'its tsconfig sets noCheck';
  if (program.program.getSyntacticDiagnostics(file).length > 0) return 'TypeScript cannot parse it';
  const missing = file.statements
    .filter(ts.isImportDeclaration)
    .map(({ importClause, moduleSpecifier }) => importClause && (moduleSpecifier as TS.StringLiteral))
    .find((specifier) => specifier && !program.checker.getSymbolAtLocation(specifier) && isMissing(program, specifier));
  return (
    missing &&
    `its import of ${missing.getText()} cannot be resolved. If that is generated code, generate it in your checkout`
  );
}

/** A package without types is untyped for the repo's people too. A module that is not there is untyped only here. */
function isMissing({ config }: TypedProgram, specifier: TS.StringLiteral): boolean {
  const { fileName } = specifier.getSourceFile();
  return (
    !ASSET.test(specifier.text) &&
    !ts.resolveModuleName(specifier.text, fileName, config.options, ts.sys).resolvedModule
  );
}

export function cannotVouch(file: string, why: string): Refusal {
  return refuse(
    'no-evidence',
    `The compiler cannot check a change to ${file}, because ${why}.`,
    'Leave this finding to a person.',
  );
}
