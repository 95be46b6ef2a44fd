import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { contains, spanOf, type Node } from '../../syntax/ast.js';
import type { Edit } from '../../syntax/edits.js';
import { occurrencesOf } from '../../syntax/scope.js';
import {
  declareBefore,
  isInLoop,
  Layout,
  movedTo,
  removeLine,
  replace,
  standsAlone,
  type Recipe,
  type RecipeContext,
} from '../code-text.js';
import type { Rule } from '../rule.js';

type Declaration = TSESTree.VariableDeclaration;

function declarationsOf({ defs }: Variable): Declaration[] {
  return defs.flatMap((definition) => (definition.type === 'Variable' ? definition.parent : []));
}

function keyword(declaration: Declaration, text: string): Edit {
  return { start: declaration.range[0], end: declaration.range[0] + declaration.kind.length, text };
}

/** `var a = 1, b = 2;` becomes a statement for each, so that one can be `const` and another `let`. */
function split(context: RecipeContext, declaration: Declaration): Edit[][] {
  if (declaration.declarations.length < 2 || !standsAlone(context, declaration)) return [];
  const layout = new Layout(context, declaration.range[0]);
  const statements = declaration.declarations.map(
    (declarator) => `let ${movedTo(context, declarator, layout.indent)}${context.style.semicolon}`,
  );
  return [[replace(declaration, statements.join(layout.next))]];
}

/** A name that is declared in several blocks or loops, and used only there, becomes a `let` in each. */
function separate(variables: Variable[]): Edit[][] {
  const declarations = [...new Set(variables.flatMap(declarationsOf))];
  const staysHome = variables.every((variable) => {
    const homes = declarationsOf(variable).map(({ parent }) => parent);
    return (
      new Set(homes).size === variable.defs.length &&
      occurrencesOf(variable).every((use) => homes.filter((home) => contains(spanOf(home), spanOf(use))).length === 1)
    );
  });
  // Without a value of its own, a declaration carries on with the one before.
  const startsAfresh = declarations.every(
    ({ parent, declarations: all }) => /^For(In|Of)/.test(parent.type) || all.every(({ init }) => init),
  );
  return staysHome && (startsAfresh || declarations.length === 1)
    ? [declarations.map((declaration) => keyword(declaration, 'let'))]
    : [];
}

/** A name that is used outside its block is declared once, above all its uses, and its `var`s become assignments. */
function hoist(context: RecipeContext, variable: Variable): Edit[][] {
  const declarations = declarationsOf(variable);
  const uses = occurrencesOf(variable).map(spanOf);
  const isPlain = declarations.every(
    ({ declarations: [only, second] }) => !second && only.id.type === 'Identifier' && !only.id.typeAnnotation,
  );
  let block: Node | undefined = declarations[0];
  while (
    block &&
    !(block.type === 'BlockStatement' && !isInLoop(block) && uses.every((use) => contains(spanOf(block!), use)))
  )
    block = block.parent;
  const first = block?.body.find((statement) => uses.some((use) => contains(spanOf(statement), use)));
  if (!isPlain || !first || declarations.length < variable.defs.length) return [];

  const edits = declarations.map((declaration): Edit => {
    const [{ id, init }] = declaration.declarations;
    if (declaration === first) return keyword(declaration, 'let');
    const isEmpty = !init && !/^For(In|Of)/.test(declaration.parent.type);
    return isEmpty
      ? removeLine(context, spanOf(declaration))
      : { start: declaration.range[0], end: id.range[0], text: '' };
  });
  return [
    declarations.includes(first as Declaration)
      ? edits
      : [declareBefore(context, first, `let ${variable.name}`), ...edits],
  ];
}

/** The `var`s that ESLint's fixer leaves, and a `let` list in which only some names are constant. */
const blockScoped: Recipe = (context) => {
  let declaration: Node | undefined = context.node;
  while (declaration && declaration.type !== 'VariableDeclaration') declaration = declaration.parent;
  if (!declaration) return [];
  const variables = context.source.scopes.getDeclaredVariables(declaration);
  const perBlockEdits = separate(variables);
  const pieces =
    perBlockEdits.length > 0 && variables.every(({ defs }) => defs.length === 1) ? split(context, declaration) : [];
  if (declaration.kind !== 'var') return pieces;
  return [
    ...perBlockEdits,
    ...pieces,
    ...(variables.length === 1 && perBlockEdits.length === 0 ? hoist(context, variables[0]!) : []),
  ];
};

export const noVar: Rule = {
  names: ['no-var', 'prefer-const'],
  recipe: blockScoped,
  atTopLevel: true,
  trusted: ['prefer-const'],
};
