import type { ChangeSet } from '../changes/change-set.js';
import type { TypeChoice } from '../compiler/protocol.js';
import { TYPES } from '../kinds/types/kind.js';
import type { Finding } from '../result/finding.js';
import type { Workspace } from '../workspace/workspace.js';
import { ruleFor } from './all-rules.js';

/** For each finding, all of one project, the ways to type it in which a new type is called `name`. */
export async function typeChoicesFor(workspace: Workspace, findings: Finding[], name: string): Promise<TypeChoice[][]> {
  const questions = findings.map(({ file, start, end, ruleId }) => ({
    file,
    start,
    end,
    question: ruleFor(ruleId).typeQuestion!,
  }));
  return (await workspace.askCompiler('choices', findings[0]!.file, { questions, name })) ?? findings.map(() => []);
}

export function changeFor(target: Finding, { edits }: TypeChoice): ChangeSet {
  return { kind: TYPES, edits: new Map(Object.entries(edits)), target, by: 'model', tool: 'name_type' };
}
