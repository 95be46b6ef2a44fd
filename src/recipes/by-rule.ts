import { restParameter, spreadCall } from './arguments.js';
import { braceCase, expressionToStatement, spellOutStep, swapBranches, unnestTernary } from './branches.js';
import { dropPlus } from './coercion.js';
import { blockScoped } from './declarations.js';
import { strictNullCheck } from './null-check.js';
import type { Recipe } from './code-text.js';
import { inlineThis } from './this-alias.js';
import { dropUselessValue, removeUnused } from './unused.js';

export const RECIPES: Record<string, Recipe> = {
  'consistent-this': inlineThis,
  eqeqeq: strictNullCheck,
  'no-case-declarations': braceCase,
  'no-eq-null': strictNullCheck,
  'no-implicit-coercion': dropPlus,
  'no-negated-condition': swapBranches,
  'no-nested-ternary': unnestTernary,
  'no-plusplus': spellOutStep,
  'no-sequences': expressionToStatement,
  'no-this-alias': inlineThis,
  'no-this-assignment': inlineThis,
  'no-unused-expressions': expressionToStatement,
  'no-unused-vars': removeUnused,
  'no-useless-assignment': dropUselessValue,
  'no-var': blockScoped,
  'prefer-const': blockScoped,
  'prefer-rest-params': restParameter,
  'prefer-spread': spreadCall,
};

/** Plugins repeat core rules under their own prefix. */
export function bareRule(ruleId: string): string {
  return ruleId.slice(ruleId.lastIndexOf('/') + 1);
}

/** The others remove or add names, which outside a function other code can see. */
const FOR_TOP_LEVEL = [blockScoped, expressionToStatement, strictNullCheck];

export function recipeFor(ruleId: string, atTopLevel = false): Recipe | undefined {
  const recipe = Object.hasOwn(RECIPES, bareRule(ruleId)) ? RECIPES[bareRule(ruleId)] : undefined;
  return recipe && (!atTopLevel || FOR_TOP_LEVEL.includes(recipe)) ? recipe : undefined;
}
