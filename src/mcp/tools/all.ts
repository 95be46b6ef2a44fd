import type { Tool } from '../tool.js';
import { autofixTool } from './autofix.js';
import { checkPolicyTool } from './check-policy.js';
import { copyParameterTool } from './copy-parameter.js';
import { lintFileTool } from './lint-file.js';
import { listTasksTool } from './list-tasks.js';
import { proposeEditsTool } from './propose-edits.js';
import { readFileTool } from './read-file.js';
import { readFunctionTool } from './read-function.js';
import { renameVariableTool } from './rename-variable.js';
import { replaceFunctionTool } from './replace-function.js';
import { runTestsTool } from './run-tests.js';
import { searchCodebaseTool } from './search-codebase.js';

export const TOOLS: Tool[] = [
  readFileTool,
  lintFileTool,
  readFunctionTool,
  replaceFunctionTool,
  renameVariableTool,
  copyParameterTool,
  autofixTool,
  runTestsTool,
  checkPolicyTool,
  searchCodebaseTool,
];

/** The night's own agent is given its task, so only an editor gets the list, and edits across files. */
export const EDITOR_TOOLS = [...TOOLS, listTasksTool, proposeEditsTool];

export const READING_TOOLS = EDITOR_TOOLS.filter(({ effect }) => effect === 'reads');
