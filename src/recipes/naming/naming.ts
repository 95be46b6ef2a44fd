import type { Variable } from '@typescript-eslint/scope-manager';
import type { Finding } from '../../result/finding.js';
import type { Refusal } from '../../result/reasons.js';
import { spanOf } from '../../syntax/ast.js';
import { isEditable, type MeasuredFunction } from '../../syntax/functions.js';
import { variableAt } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { ruleFor } from '../all-rules.js';
import { leaveToAPerson } from '../code-text.js';
import { renameVariable } from './rename.js';

/** A recipe that waits for someone to choose a name. */
export interface Naming {
  tool: 'rename_variable' | 'copy_parameter';
  variable: Variable;
  /** The function that declares the variable, which may lie around the finding's own. */
  fn: MeasuredFunction;
  /** The name itself is the finding, and not a clash with another. */
  isUnwanted?: boolean;
}

export function needsAName(ruleId: string): boolean {
  return ruleFor(ruleId).naming !== undefined;
}

export function namingFor(source: Source, { ruleId, message, start, end }: Finding): Naming | undefined {
  const { tool, isUnwanted } = ruleFor(ruleId).naming ?? {};
  const around = source.measuredAround({ start, end }).filter(isEditable);
  // With `props: true` the rule also reports writes to a parameter's properties, which a copy would only hide.
  const variable =
    tool && around[0] && !message.includes('to property of') ? variableAt(source, around[0], start) : undefined;
  const fn = variable && source.measuredAround(spanOf(variable.scope.block)).findLast(isEditable);
  return tool && variable && fn ? { tool, variable, fn, isUnwanted } : undefined;
}

/** Why no name would do, so that the model need not be asked for one. */
export function obstacleTo(source: Source, { tool, variable, fn }: Naming): Refusal | undefined {
  if (tool === 'copy_parameter') return undefined;
  const [definition] = variable.defs;
  if (definition?.type === 'Type')
    return leaveToAPerson(`${variable.name} is a declared type, and those are never changed.`);
  if (definition?.type === 'FunctionName' && definition.node === fn.node)
    return leaveToAPerson(`${variable.name} is the function's own name, which its callers can see.`);
  const edits = renameVariable(source, fn, variable, variable.name);
  return 'kind' in edits ? edits : undefined;
}
