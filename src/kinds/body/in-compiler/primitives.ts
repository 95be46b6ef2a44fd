import { mayHaveValueOf } from '../../../result/reasons.js';
import { descendants, isCast } from '../../../compiler/nodes.js';
import type { Projects } from '../../../compiler/projects.js';
import type { Batch, FileSpan, Problem } from '../../../compiler/protocol.js';
import { isPrimitive } from '../../../compiler/type-facts.js';
import type { TypedProgram } from '../../../compiler/typed-program.js';
import { ts } from '../../../compiler/typescript.js';
import { ignoredFileBehind } from '../../../compiler/verify/ignored-sources.js';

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

/** Refuses the changes to bodies that take a value for a primitive, unless its type is one. */
export function checkPrimitives(projects: Projects, { changes, after }: Batch): Problem[] {
  return changes.flatMap(({ places, primitives = [] }, index) => {
    const [config] = primitives.length > 0 && places[0] ? projects.configsOf(places[0].file) : [];
    const program = config && projects.project(config).withTexts(after);
    const doubted = primitives.find((text) => !program || !places.some((place) => isConfirmed(program, place, text)));
    return doubted === undefined ? [] : { suspects: [index], refusal: mayHaveValueOf(doubted) };
  });
}
