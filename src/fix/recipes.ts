import type { Variable } from '@typescript-eslint/scope-manager';
import { spanOf } from '../lint/ast.js';
import type { Finding } from '../lint/findings.js';
import { isEditable, type MeasuredFunction } from '../lint/functions.js';
import { variableAt } from '../lint/scope.js';
import type { Source } from '../lint/source.js';

export interface Recipe {
  tool: 'rename_variable' | 'copy_parameter';
  variable: Variable;
  /** The function that declares the variable, which may lie around the finding's own. */
  fn: MeasuredFunction;
}

const TOOL_FOR_RULE: Record<string, Recipe['tool']> = {
  'no-param-reassign': 'copy_parameter',
  'no-shadow': 'rename_variable',
  'no-shadow-restricted-names': 'rename_variable',
  '@typescript-eslint/no-shadow': 'rename_variable',
};

/** The mechanical edit that fixes a finding once someone has chosen a name, if there is one. */
export function recipeFor(source: Source, { ruleId, message, start, end }: Finding): Recipe | undefined {
  const tool = TOOL_FOR_RULE[ruleId];
  const around = source.measuredAround({ start, end }).filter(isEditable);
  // With `props: true` the rule also reports writes to a parameter's properties, which a copy would only hide.
  const variable =
    tool && around[0] && !message.includes('to property of') ? variableAt(source, around[0], start) : undefined;
  const fn = variable && source.measuredAround(spanOf(variable.scope.block)).findLast(isEditable);
  return tool && variable && fn ? { tool, variable, fn } : undefined;
}
