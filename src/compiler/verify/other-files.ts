import type TS from 'typescript';
import { isInIsolatedBody, resultOfIsolatedBody } from '../isolated-bodies.js';
import type { FunctionWithBody } from '../nodes.js';
import type { BatchChange } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import type { ProgramPair } from './program-pair.js';

/** A change to a body is refused if it changes an exported type, so its importers need no check. */
const CHANGE_EXPORTS = ['types', 'async'];

/** Whether no other file can notice an edit: it lies in a function whose return type does not depend on its body. */
function isContained(program: TypedProgram, file: string, offset: number): boolean {
  const at = program.nodeAt(file, offset);
  const isInContract = (node: TS.Node): boolean =>
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    (ts.isCallExpression(node) && /^define[A-Z]/.test(node.expression.getText()));
  // A component's `<script setup>` offers only its props, its events and what it exposes.
  if (file.endsWith('.vue') && !/\bdefineExpose\b|^export\b/m.test(program.textOf(program.file(file)!)))
    return !ts.findAncestor(at, isInContract);
  return isInIsolatedBody(at) || ts.findAncestor(at, ts.isImportDeclaration) !== undefined;
}

/** A cast around returned JSX makes a function's type depend on its body. */
function staysIsolated(pair: ProgramPair, file: string, offset: number): boolean {
  const body = ts.findAncestor(pair.before.nodeAt(file, offset), (node) => resultOfIsolatedBody(node) !== undefined);
  const now = body && pair.counterpart(body.parent as FunctionWithBody);
  return !body || (now !== undefined && resultOfIsolatedBody(now.body) === resultOfIsolatedBody(body));
}

/** Whether what a change does to a file may matter to other files. */
export function isVisibleOutside(pair: ProgramPair, { kind, edits }: BatchChange, file: string): boolean {
  if (!CHANGE_EXPORTS.includes(kind) || !pair.before.file(file) || !pair.after.file(file)) return false;
  return (edits[file] ?? []).some(
    ({ start }) => !isContained(pair.before, file, start) || !staysIsolated(pair, file, start),
  );
}

/** The other files that can see a file's types. */
export function usersOf(program: TypedProgram, name: string): string[] {
  const file = program.file(name)!;
  const isScript = !ts.isExternalModule(file) && !name.endsWith('js');
  const users = isScript ? program.ownFiles.filter((other) => other !== file) : program.imports.usersOf(file);
  return users.map((other) => program.nameOf(other));
}
