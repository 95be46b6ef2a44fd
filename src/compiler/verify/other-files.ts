import type TS from 'typescript';
import { isVue } from '../../frameworks/file-types.js';
import { packageOfFile } from '../../frameworks/packages.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { globalPartsOf } from '../import-graph.js';
import { isInIsolatedBody, resultOfIsolatedBody } from '../isolated-bodies.js';
import type { FunctionWithBody } from '../nodes.js';
import type { BatchChange } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import type { ProgramPair } from './program-pair.js';

/** Whether no other file can notice an edit: it lies in a function whose return type does not depend on its body. */
function isContained(program: TypedProgram, file: string, offset: number): boolean {
  const at = program.nodeAt(file, offset);
  const isInContract = (node: TS.Node): boolean =>
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    (ts.isCallExpression(node) && /^define[A-Z]/.test(node.expression.getText()));
  // A component's `<script setup>` offers only its props, its events and what it exposes.
  if (isVue(file) && !/\bdefineExpose\b|^export\b/m.test(program.textOf(program.file(file)!)))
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
export function isVisibleOutside(pair: ProgramPair, { edits }: BatchChange, file: string): boolean {
  if (!pair.before.file(file) || !pair.after.file(file)) return false;
  return (edits[file] ?? []).some(
    ({ start }) => !isContained(pair.before, file, start) || !staysIsolated(pair, file, start),
  );
}

/** A file that leaves the program with an import takes its globals along, which any other file may need. */
export function checkLostGlobals({ before, after }: ProgramPair): Refusal | undefined {
  const lost = before.program
    .getSourceFiles()
    .find(
      (file) =>
        !after.program.getSourceFile(file.fileName) &&
        !file.fileName.endsWith('.json') &&
        globalPartsOf(file).length > 0,
    );
  if (!lost) return undefined;
  const name = packageOfFile(lost.fileName) ?? before.nameOf(lost);
  return refuse(
    'adds-type-error',
    `The project would lose the global types that ${name} declares.`,
    'Keep the import.',
  );
}
