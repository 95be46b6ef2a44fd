import type TS from 'typescript';
import { groupBy, sum, unique } from '../../system/lists.js';
import { isTestFile } from '../../system/test-files.js';
import { isAny, isPrimitive } from '../type-facts.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { wordsOf } from './type-name-ideas.js';
import type { UsageShape } from './usage-shape.js';
import { exportedTypes, TypeNames } from './type-names.js';

/** A type of the project that a value may have. */
export interface Candidate {
  /** As a reader knows it, such as `Case` or `components["schemas"]["Case"]`. */
  name: string;
  /** The last part of that. */
  ownName: string;
  type: TS.Type;
  symbol: TS.Symbol;
  /** What follows the symbol's name where the type is written. */
  suffix(quote: string): string;
}

/** These words say that a type is for something other than the thing itself. */
const ROLE =
  /^(create|input|params|dto|request|payload|options|props|form|update|patched|insert|paginated|list|response|state|context)$/;
const SAYS_NOTHING =
  /^(src|app|index|components?|tsx?|use|get|set|data|api|type|types|the|by|id|utils?|hooks?|shared|value|item|res|result)$/;

const known = new WeakMap<TypedProgram, Candidate[]>();

/** The types within generated ones, from OpenAPI and from Supabase. */
function generatedIn({ checker }: TypedProgram, symbol: TS.Symbol, all: TS.Symbol[]): Candidate[] {
  const at = (type: TS.Type | undefined, key: string): TS.Type | undefined => {
    const property = type?.getProperty(key);
    return property && checker.getTypeOfSymbol(property);
  };
  const membersAt = (
    type: TS.Type | undefined,
    suffix: (key: string, quote: string) => string,
    inner?: string,
  ): Candidate[] =>
    (type?.getProperties() ?? []).flatMap(({ name }) => {
      const member = inner ? at(at(type, name), inner) : at(type, name);
      return member
        ? {
            name: symbol.name + suffix(name, '"'),
            ownName: name,
            type: member,
            symbol,
            suffix: (quote: string) => suffix(name, quote),
          }
        : [];
    });
  if (symbol.name === 'components')
    return membersAt(
      at(checker.getDeclaredTypeOfSymbol(symbol), 'schemas'),
      (key, quote) => `[${quote}schemas${quote}][${quote}${key}${quote}]`,
    );
  const database = symbol.name === 'Tables' && all.find(({ name }) => name === 'Database');
  return database
    ? membersAt(
        at(at(checker.getDeclaredTypeOfSymbol(database), 'public'), 'Tables'),
        (key, quote) => `<${quote}${key}${quote}>`,
        'Row',
      )
    : [];
}

function projectTypes(program: TypedProgram): Candidate[] {
  if (known.has(program)) return known.get(program)!;
  const declaredIn = (node: TS.Node): TS.Symbol[] => {
    if (ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node))
      return [program.symbolOf(node.name) ?? []].flat();
    if (ts.isModuleDeclaration(node)) return node.body && ts.isIdentifier(node.name) ? declaredIn(node.body) : [];
    return ts.isSourceFile(node) || ts.isModuleBlock(node) ? node.statements.flatMap(declaredIn) : [];
  };
  const global = program.ownFiles.filter((file) => !ts.isExternalModule(file)).flatMap(declaredIn);
  const symbols = unique([...exportedTypes(program), ...global]).filter(({ declarations = [] }) =>
    declarations.every((node) => program.isOwn(node) && !isTestFile(program.nameOf(node))),
  );
  const all = [
    ...symbols.flatMap((symbol) => candidateFor(program, symbol) ?? []),
    ...symbols.flatMap((symbol) => generatedIn(program, symbol, symbols)),
  ];
  return known.set(program, all).get(program)!;
}

function candidateFor({ checker }: TypedProgram, symbol: TS.Symbol): Candidate | undefined {
  const isGeneric = symbol.declarations?.some((node) => (node as TS.InterfaceDeclaration).typeParameters);
  return isGeneric
    ? undefined
    : {
        name: symbol.name,
        ownName: symbol.name,
        type: checker.getDeclaredTypeOfSymbol(symbol),
        symbol,
        suffix: () => '',
      };
}

function stemsOf(text: string): string[] {
  return unique(wordsOf(text).map((word) => word.replace(/ies$/, 'y').replace(/(?<![su])s$/, ''))).filter(
    (word) => !SAYS_NOTHING.test(word),
  );
}

/** What says which thing a value is, the most telling first. */
export interface Clues {
  /** The code that it comes from, such as a call and its URL. */
  source: string;
  /** Its own name. */
  name: string;
  /** The names of its function and its file. */
  surroundings: string;
}

/** Each word of a type's name counts by the best clue that has it, and against the type if none has. */
function scoreOf({ ownName }: Candidate, { source, name, surroundings }: Clues): number {
  const clues = [source, name, surroundings].map(stemsOf);
  const weights = stemsOf(ownName).map(
    (word) => [4, 3, 2][clues.findIndex((words) => words.includes(word))] ?? (ROLE.test(word) ? -3 : -1),
  );
  // `Case` is likelier than `CaseData`.
  const filler = wordsOf(ownName).filter((word) => SAYS_NOTHING.test(word)).length;
  return weights.some((weight) => weight > 0) ? sum(weights) - filler / 2 : -Infinity;
}

/** Whether a type has the keys that the code reads, at every depth. */
function hasKeys(program: TypedProgram, given: TS.Type, { properties, element }: UsageShape): boolean {
  const { checker } = program;
  const type = checker.getNonNullableType(given);
  if (isAny(type) || type.getStringIndexType()) return true;
  const item = type.getNumberIndexType();
  if (element && !(item && hasKeys(program, item, element))) return false;
  return [...properties].every(([key, shape]) => {
    const property = type.getProperty(key);
    return property && hasKeys(program, checker.getTypeOfSymbol(property), shape);
  });
}

/** The project's types that have these keys, the likeliest first, each with its score. A type under two names counts once. */
export function rankTypes(
  program: TypedProgram,
  at: TS.Node,
  shape: UsageShape,
  clues: Clues,
): (Candidate & { score: number })[] {
  const near = new TypeNames(program, at).typesOfFile.filter(([, { declarations }]) =>
    declarations?.every((node) => program.isOwn(node)),
  );
  const fitting = [...near.flatMap(([, symbol]) => candidateFor(program, symbol) ?? []), ...projectTypes(program)]
    .filter(
      ({ type }) =>
        !isAny(type) &&
        !isPrimitive(type) &&
        !program.checker.isArrayLikeType(type) &&
        !type.getStringIndexType() &&
        hasKeys(program, type, shape),
    )
    .map((candidate) => ({ ...candidate, score: scoreOf(candidate, clues) }))
    .sort((a, b) => b.score - a.score || 0);
  return [...groupBy(fitting, ({ type }) => type).values()].map(([first]) => first!);
}
