import type { Variable } from '@typescript-eslint/scope-manager';
import { z } from 'zod';
import { editsIn, type ChangeSet, type FileState } from '../judge/change-set.js';
import { nameIdeas } from '../recipes/naming/name-ideas.js';
import { problemWithName } from '../recipes/naming/names.js';
import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { contains } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import { functionsOverlap, type MeasuredFunction } from '../syntax/functions.js';
import { occurrencesOf, variablesIn } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { shortHash } from '../system/hash.js';
import type { OpenFile } from '../workspace/tracked-file.js';
import { answer, isRefusal, type Answer, type Call, type Toolbox } from './tool.js';

export const Id = z.string().describe("The function's id");
export const Guarded = z.object({ id: Id, hash: z.string().describe('The hash that was read with the id') });
export const Naming = Guarded.extend({
  name: z.string().describe('The name in the code now'),
  newName: z.string().describe('A name that is not in use'),
});

export interface Found {
  kind: 'found';
  state: FileState;
  fn: MeasuredFunction;
  /** The findings that an edit here should fix. */
  findings: Finding[];
}

export function idOf(source: Source, fn: MeasuredFunction): string {
  return `${source.file}#${fn.id}`;
}

export function hashOf(source: Source, fn: MeasuredFunction): string {
  return shortHash(source.slice(fn.whole), 8);
}

/** A linted and measured file. */
export async function findFile(toolbox: Toolbox, given: string): Promise<OpenFile | Refusal> {
  const { files, workingTree } = toolbox;
  const name = await files.resolve(given);
  if (isRefusal(name)) return name;
  const text = files.text(name);
  if (isRefusal(text)) return text;
  const unloaded = await workingTree?.load(name);
  const file = toolbox.workspace.file(name);
  const why = unloaded ?? file?.unmeasured;
  if (why === undefined && file) return file;
  return workingTree || why
    ? refuse('unmeasured', `${name} cannot be worked on: ${why}.`, 'Call read_file to see it, or name another file.')
    : refuse(
        'unsafe-edit',
        `${name} is not among the files being swept.`,
        "Give the path of your function's file: its id up to the #.",
      );
}

export async function findFunction(toolbox: Toolbox, id: string): Promise<Found | Refusal> {
  const { focus } = toolbox;
  const [, name, inner = ''] = /^([^]*?\.(?:[cm]?[jt]sx?|vue))#([^]*)$/.exec(id) ?? [];
  const file = name === undefined ? undefined : await findFile(toolbox, name);
  if (isRefusal(file)) return file;
  const state = file && toolbox.workspace.stateOf(file.name);
  const fn = state?.source.functions.find((candidate) => candidate.id === inner);
  if (!state || !fn)
    return refuse(
      'unsafe-edit',
      `No function has the id ${JSON.stringify(id)}.`,
      'Call lint_file, and copy an id from its result.',
    );
  const findings = state.findings.filter(
    (finding) => contains(fn, { start: finding.start, end: finding.start }) && (!focus || focus.id === finding.id),
  );
  return { kind: 'found', state, fn, findings };
}

/** The function to write to, if the caller has read it as it is now. A repeated call fails here and does no harm. */
export async function findForWriting(
  toolbox: Toolbox,
  { id, hash }: z.infer<typeof Guarded>,
): Promise<Found | Refusal> {
  const found = await findFunction(toolbox, id);
  if (found.kind === 'refused') return found;
  const { state, fn } = found;
  if (hash !== hashOf(state.source, fn))
    return refuse(
      'unsafe-edit',
      `The hash ${hash} is not that of ${id} as it is now.`,
      'Call read_function, and use the hash that it gives.',
    );
  const focused = state.findings.find((finding) => finding.id === toolbox.focus?.id);
  if (toolbox.focus && !(focused?.function && functionsOverlap(focused.function, fn.id))) {
    return refuse(
      'unsafe-edit',
      `${id} is not the function of this task.`,
      'Edit only the function that you were given.',
    );
  }
  return { ...found, findings: focused ? [focused] : found.findings };
}

/** Offers the judge one proposal after another, until it accepts one. */
export async function submit(toolbox: Call, { findings }: Found, proposals: ChangeSet[]): Promise<Answer | Refusal> {
  const refusals: Refusal[] = [];
  for (const proposal of proposals) {
    const target = proposal.target ?? (toolbox.focus && findings[0]);
    const [verdict] = (await toolbox.workspace.submit([{ ...proposal, target }])).values();
    if (verdict!.kind === 'refused') {
      refusals.push(verdict!);
      continue;
    }
    await toolbox.workspace.checkTypesOfBodies();
    if (!toolbox.workspace.fixes.includes(verdict!.fix)) {
      refusals.push(toolbox.workspace.refusalOf(verdict!.fix.resolved[0]!.id)!);
      continue;
    }
    toolbox.signal.throwIfAborted();
    const unsaved = toolbox.workingTree?.save();
    if (unsaved) return unsaved;
    const { resolved, evidence } = verdict!.fix;
    const next = toolbox.focus ? 'The task is done; stop here.' : 'Call lint_file to see what is left, or run_tests.';
    const rules = [...new Set(resolved.map(({ ruleId }) => ruleId))].join(', ');
    return answer(`Written. It fixes ${rules}; the evidence is "${evidence}".`, next, { written: true, evidence });
  }
  return refusals[0]!;
}

/** What `rename_variable` and `copy_parameter` share: find the variable, check the name, submit the edits. */
export async function submitNaming(
  toolbox: Call,
  tool: 'rename_variable' | 'copy_parameter',
  input: z.infer<typeof Naming>,
  edit: (found: Found, variable: Variable) => Edit[][] | Refusal,
): Promise<Answer | Refusal> {
  const found = await findForWriting(toolbox, input);
  if (found.kind === 'refused') return found;
  const {
    state: { source },
    fn,
    findings,
  } = found;
  const variables = variablesIn(source, fn);
  const namesakes = variables.filter(({ name }) => name === input.name);
  const variable =
    namesakes.find((candidate) =>
      occurrencesOf(candidate).some(({ range }) => findings.some(({ start }) => start === range[0])),
    ) ?? namesakes[0];
  if (!variable) {
    const known = [...new Set(variables.map(({ name }) => name))].slice(0, 20).join(', ');
    return refuse(
      'unsafe-edit',
      `The function declares no ${JSON.stringify(input.name)}.`,
      known ? `Give one of these as name: ${known}.` : 'Call replace_function instead.',
    );
  }
  const problem = problemWithName(source, fn, input.name, input.newName);
  if (problem) {
    const ideas = nameIdeas(source, { tool, variable, fn }).join(' or ');
    return refuse(
      'unsafe-edit',
      `${JSON.stringify(input.newName.slice(0, 40))} ${problem}.`,
      `Choose another name that says what ${input.name} holds here${ideas && `, such as ${ideas}`}.`,
    );
  }
  const candidates = edit(found, variable);
  return 'kind' in candidates
    ? candidates
    : submit(
        toolbox,
        found,
        candidates.map((edits) => ({
          kind: 'body',
          edits: editsIn(source.file, edits),
          by: 'model',
          tool,
          isMechanical: true,
        })),
      );
}
