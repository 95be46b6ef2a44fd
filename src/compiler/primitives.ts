import { descendants, isCast } from './nodes.js';
import type { Projects } from './projects.js';
import type { FileSpan, Operations } from './protocol.js';
import { isPrimitive } from './type-facts.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';
import { ignoredFileBehind } from './verify/ignored-sources.js';

function isConfirmed(program: TypedProgram, { file, start }: FileSpan, text: string): boolean {
  const statement = ts.findAncestor(
    program.nodeAt(file, start),
    (node) => ts.isStatement(node) || ts.isClassElement(node),
  );
  const tight = (code: string): string => code.replace(/\s+/g, '');
  const values = (statement ? descendants(statement, ts.isExpression) : []).filter(
    (node) => tight(node.getText()) === tight(text),
  );
  return (
    values.length > 0 &&
    values.every((value) => {
      const type = program.typeOf(value);
      return (
        isPrimitive(program.checker.getBaseConstraintOfType(type) ?? type) &&
        !isCast(value) &&
        !ignoredFileBehind(program, [value])
      );
    })
  );
}

/** Of the expressions with these texts near some places, those whose type is no primitive. */
export function doubtedPrimitives(
  projects: Projects,
  { texts, places, values }: Operations['doubtedPrimitives']['request'],
): string[] {
  const [config] = projects.configsOf(places[0]!.file);
  const program = config && projects.project(config).withTexts(texts);
  return values.filter((text) => !program || !places.some((place) => isConfirmed(program, place, text)));
}
