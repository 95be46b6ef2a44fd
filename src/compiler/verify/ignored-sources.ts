import type TS from 'typescript';
import { lacksAssumption, type Refusal } from '../../result/reasons.js';
import { givenTo } from '../inflows.js';
import { bindingOf, hasBody, isAnyKeyword } from '../nodes.js';
import type { BatchChange } from '../protocol.js';
import { containerOf, readsOf, siteOf, type Holder } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { partsOf, typeSources } from './origins.js';
import type { ProgramPair } from './program-pair.js';

/** For each program with ignored files, the nodes from which none of them can be reached. */
const cleared = new WeakMap<TypedProgram, Set<TS.Node> | undefined>();

function statementAround(node: TS.Node): TS.Node {
  return (
    ts.findAncestor(node, (outer) => (ts.isStatement(outer) && !ts.isBlock(outer)) || ts.isClassElement(outer)) ?? node
  );
}

/** As in a list of auto-imports: `const ref: typeof import('vue')['ref']`. */
function onlyForwards(declaration: TS.Node): boolean {
  return ts.isVariableDeclaration(declaration) && /^typeof import\(['"][\w@]/.test(declaration.type?.getText() ?? '');
}

/** A file that git ignores and that the types at these nodes may come from. It follows every name to its declaration. */
export function ignoredFileBehind(program: TypedProgram, nodes: TS.Node[]): string | undefined {
  if (!cleared.has(program))
    cleared.set(program, program.ownFiles.some((file) => program.isIgnored(file)) ? new Set() : undefined);
  const known = cleared.get(program);
  if (!known) return undefined;
  const seen = new Set(nodes);
  for (const node of seen) {
    const names = known.has(node) ? [] : partsOf(node).names;
    for (const declaration of names.flatMap((name) => program.symbolOf(name)?.declarations ?? [])) {
      if (!program.isOwn(declaration) || onlyForwards(declaration)) continue;
      if (program.isIgnored(declaration)) return program.nameOf(declaration);
      // The members of these are followed where they are named.
      if (ts.isSourceFile(declaration) || ts.isClassDeclaration(declaration)) continue;
      for (const source of typeSources(declaration))
        seen.add(ts.isParameter(source) && !source.type ? statementAround(source) : source);
    }
  }
  for (const node of seen) known.add(node);
  return undefined;
}

/** The places that give a holder its values, or take them. */
function usesOf(program: TypedProgram, holder: Holder): TS.Node[] {
  if (hasBody(holder)) return [];
  const other = ts.isParameter(holder)
    ? bindingOf(holder.parent)
    : ts.isCallOrNewExpression(holder)
      ? containerOf(holder).setter
      : undefined;
  return [
    ...readsOf(program, holder),
    ...(other ? program.usesOf(other) : []),
    ...(ts.isPropertySignature(holder) ? givenTo(program, holder) : []),
  ];
}

/** Copied code is as old as the owner's last build, and may hold what must not be pushed. So no change to types rests on it. */
export function checkIgnoredSources({ before }: ProgramPair, { edits }: BatchChange): Refusal | undefined {
  if (!before.ownFiles.some((file) => before.isIgnored(file))) return undefined;
  const nodes = Object.entries(edits).flatMap(([file, own]) =>
    own.flatMap(({ start, end, text }) => {
      const at = before.nodeAt(file, start);
      const type = ts.findAncestor(at, ts.isTypeNode);
      const declaration = ts.findAncestor(
        at,
        (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node),
      );
      // Another spelling of a type needs no knowledge of it.
      const isRespelt = (type ?? declaration) && start < end && text && !isAnyKeyword(at!);
      if (!at || isRespelt || ts.isSourceFile(at) || ts.findAncestor(at, ts.isImportDeclaration)) return [];
      const holder = type && siteOf(type)?.holder;
      return [at, ...(holder ? usesOf(before, holder) : [])].map(statementAround);
    }),
  );
  const file = ignoredFileBehind(before, nodes);
  return file === undefined
    ? undefined
    : lacksAssumption(
        'no-evidence',
        `The type comes from ${file}, which git ignores.`,
        'your copy of that file is up to date',
      );
}
