import type TS from 'typescript';
import { mapOffset } from '../../syntax/edits.js';
import { hasBody, isCast, unwrap } from '../nodes.js';
import type { BatchTexts } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { touchedStatements, type TouchedStatements } from './touched-statements.js';

function withoutCasts(node: TS.Node): TS.Node {
  return ts.isParenthesizedExpression(node) || isCast(node) ? withoutCasts(unwrap(node.expression)) : node;
}

/** A project before and after a batch of changes. */
export class ProgramPair {
  constructor(
    readonly before: TypedProgram,
    readonly after: TypedProgram,
    readonly batch: BatchTexts,
  ) {}

  /** Where an offset of a file's old text is in its new one. */
  moved(file: string, offset: number): number {
    return (this.batch.layers[file] ?? []).reduce(mapOffset, offset);
  }

  /** The only statements of a file to which its own changes can matter. Nothing, where they can matter to all. */
  touchedIn(file: string): TouchedStatements | undefined {
    const { before, after } = this;
    const [was, is] = [before.file(file), after.file(file)];
    // A file that comes or goes with an import may declare globals.
    const [old, fresh] = [before.program.getSourceFiles(), after.program.getSourceFiles()];
    const hasSameFiles =
      old.length === fresh.length && old.every(({ fileName }) => after.program.getSourceFile(fileName));
    return was && is && hasSameFiles ? touchedStatements(was, is, after.program.getCompilerOptions()) : undefined;
  }

  /** A name, an expression or a function after the changes. It is found by a character that no change to types touches. */
  counterpart<Kind extends TS.Node>(node: Kind): Kind | undefined {
    const file = this.before.nameOf(node);
    if (this.after.file(file) === node.getSourceFile()) return node;
    let last = withoutCasts(hasBody(node) ? node.body : node);
    // In `() => () => 1`, both functions end with the same character, so the inner ones are counted.
    let inner = 0;
    for (; hasBody(node) && hasBody(last); last = withoutCasts(last.body)) inner += Number(last.kind === node.kind);
    const offset = this.before.sourceOffset(node.getSourceFile(), last.end - 1);
    const isRemoved = this.batch.layers[file]?.[0]?.some(({ start, end }) => start <= offset! && offset! < end);
    const there = offset === undefined || isRemoved ? undefined : this.after.nodeAt(file, this.moved(file, offset));
    const isIt = (other: TS.Node): boolean =>
      other.kind === node.kind && (!ts.isIdentifier(other) || other.text === (node as TS.Node as TS.Identifier).text);
    return ts.findAncestor(there, (other) => isIt(other) && (inner -= 1) < 0) as Kind | undefined;
  }
}
