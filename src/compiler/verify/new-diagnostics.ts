import type TS from 'typescript';
import { refuse, type Refusal } from '../../result/reasons.js';
import { lineAround, lineNumberAt } from '../../syntax/lines.js';
import { nodeAt } from '../nodes.js';
import type { Problem } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { isServedComponent } from '../vue-script.js';
import type { ProgramPair } from './program-pair.js';
import type { TouchedStatements } from './touched-statements.js';

/** Vue's generated code declares names that it does not use. */
const UNUSED = [6133, 6196];
/** "… is possibly 'null' or 'undefined'." */
const MAY_BE_MISSING = [2531, 2532, 2533, 18047, 18048, 18049];

/** Something wrong, at a node of the program after the changes. */
export interface TypeProblem {
  node: TS.Node | undefined;
  refusal: Refusal;
  key?: Problem['key'];
}

interface Diagnostic {
  code: number;
  text: string;
  /** Nothing in code that Vue's tools generated. */
  start?: number;
  node: TS.Node;
}

/** The third argument serves editors since TypeScript 5.6. A version without it checks the whole file. */
type PartialCheck = (file: TS.SourceFile, token: undefined, nodes: TS.Node[]) => readonly TS.Diagnostic[];

function hasDeclarationFile({ config }: TypedProgram, { text, fileName }: TS.SourceFile): boolean {
  const { declaration, composite } = config.options;
  return Boolean(declaration ?? composite) && /^export\b/m.test(text) && !isServedComponent(fileName);
}

/** Nothing, if checking them brings up an error elsewhere, which only a check of the whole file can place. */
function checkStatements(
  { program }: TypedProgram,
  file: TS.SourceFile,
  statements: TS.Statement[],
): readonly TS.Diagnostic[] | undefined {
  const found = (program.getSemanticDiagnostics as PartialCheck)(file, undefined, statements);
  const isInside = ({ start = -1 }: TS.Diagnostic): boolean =>
    statements.some(({ pos, end }) => pos <= start && start < end);
  return found.every(isInside) ? found : undefined;
}

function describe(program: TypedProgram, file: TS.SourceFile, semantic: readonly TS.Diagnostic[]): Diagnostic[] {
  return [...program.program.getSyntacticDiagnostics(file), ...semantic]
    .map(({ code, messageText, start = 0 }) => ({
      code,
      text: ts.flattenDiagnosticMessageText(messageText, '\n').split('\n')[0]!,
      start: program.sourceOffset(file, start),
      node: nodeAt(file, start),
    }))
    .filter(({ code, start }) => start !== undefined || !UNUSED.includes(code));
}

type Check = (program: TypedProgram, file: TS.SourceFile) => readonly TS.Diagnostic[] | undefined;

/** The errors after the changes, and those before, which are needed only where there are any after. */
function checkBoth(pair: ProgramPair, name: string, check: Check): [is: Diagnostic[], was: Diagnostic[]] | undefined {
  const diagnosticsOf = (program: TypedProgram): Diagnostic[] | undefined => {
    const file = program.file(name);
    const found = file && check(program, file);
    return file ? found && describe(program, file, found) : [];
  };
  const is = diagnosticsOf(pair.after);
  const was = is?.length ? diagnosticsOf(pair.before) : [];
  return is && was && [is, was];
}

/** The errors that a file has only after the changes. One that moved or is worded another way is not new. */
export function newDiagnostics(pair: ProgramPair, name: string, touched?: TouchedStatements): TypeProblem[] {
  const withDeclarations = (program: TypedProgram, file: TS.SourceFile): boolean =>
    name in pair.batch.layers && hasDeclarationFile(program, file);
  const checkTouched: Check = (program, file) =>
    touched && !withDeclarations(program, file)
      ? checkStatements(program, file, program === pair.after ? touched.is : touched.was)
      : undefined;
  const checkWhole: Check = (program, file) => [
    ...program.program.getSemanticDiagnostics(file),
    ...(withDeclarations(program, file) ? program.program.getDeclarationDiagnostics(file) : []),
  ];
  let [found, known] = checkBoth(pair, name, checkTouched) ?? checkBoth(pair, name, checkWhole)!;
  const pairings: ((was: Diagnostic, is: Diagnostic) => boolean)[] = [
    (was, is) => was.start !== undefined && pair.moved(name, was.start) === is.start,
    (was, is) => was.text === is.text,
  ];
  for (const isSame of pairings) {
    found = found.filter((is) => {
      const was = known.find((candidate) => candidate.code === is.code && isSame(candidate, is));
      known = known.filter((other) => other !== was);
      return !was;
    });
  }
  const isOfMissingValue = found.every(({ code }) => MAY_BE_MISSING.includes(code));
  return found.map(({ code, text, start = 0, node }) => {
    const line = lineNumberAt(pair.after.textOf(node.getSourceFile()), start);
    const detail = `The compiler would report, in ${name} at line ${line}: TS${code}: ${text.slice(0, 200)}`;
    // Its place is told by the text of its line, which a change that leaves the batch does not move.
    const key = `${name} ${code} ${lineAround(pair.after.textOf(node.getSourceFile()), start)}`;
    return {
      node,
      key,
      refusal: { ...refuse('adds-type-error', detail, 'Choose a type that fits every use.'), isOfMissingValue },
    };
  });
}
