import type { Variable } from '@typescript-eslint/scope-manager';
import { z } from 'zod';
import { editsIn, type ChangeSet, type FileState } from '../changes/change-set.js';
import { closedFence } from '../changes/fence.js';
import { isSweptType } from '../frameworks/file-types.js';
import { BODY } from '../kinds/body/kind.js';
import { nameIdeas } from '../recipes/naming/name-ideas.js';
import { problemWithName } from '../recipes/naming/names.js';
import type { Finding } from '../result/finding.js';
import type { Fix } from '../result/fix.js';
import { isMoreTelling, refuse, type Refusal } from '../result/reasons.js';
import { isDebt } from '../result/silencing.js';
import { contains } from '../syntax/ast.js';
import type { Edit } from '../syntax/edits.js';
import { functionsOverlap, TOP_LEVEL, type MeasuredFunction } from '../syntax/functions.js';
import { occurrencesOf, variablesIn } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';
import { shortHash } from '../system/hash.js';
import { unique } from '../system/lists.js';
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
  const split = [...id.matchAll(/#/g)].find(({ index }) => isSweptType(id.slice(0, index)))?.index;
  const [name, inner = ''] = split === undefined ? [] : [id.slice(0, split), id.slice(split + 1)];
  const file = name === undefined ? undefined : await findFile(toolbox, name);
  if (isRefusal(file)) return file;
  const state = file && toolbox.workspace.stateOf(file.name);
  const { moduleLevel, threshold } = toolbox.workspace.settings;
  if (state && inner === TOP_LEVEL && !(moduleLevel && toolbox.workingTree))
    return closedFence({ kind: 'module-level' }, threshold);
  const fn = state?.source.functionById(inner);
  if (!state || !fn)
    return refuse(
      'unsafe-edit',
      `No function has the id ${JSON.stringify(id)}.`,
      'Call lint_file, and copy an id from its result.',
    );
  const isInside = (finding: Finding): boolean =>
    fn.id === TOP_LEVEL
      ? (finding.function ?? TOP_LEVEL) === TOP_LEVEL
      : finding.function === fn.id || contains(fn, { start: finding.start, end: finding.start });
  const findings = state.findings.filter(
    (finding) => isDebt(finding) && isInside(finding) && (!focus || focus.id === finding.id),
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

/** The same, for the tools that edit nothing but a function. */
export async function findFunctionForWriting(
  toolbox: Toolbox,
  input: z.infer<typeof Guarded>,
): Promise<Found | Refusal> {
  const found = await findForWriting(toolbox, input);
  return found.kind === 'found' && found.fn.id === TOP_LEVEL
    ? refuse('module-level', 'This tool edits only functions.', 'Call autofix, or leave this finding to a person.')
    : found;
}

/** A change to types may reach other files than the one that was named. */
async function checkPaths({ files }: Toolbox, { edits }: ChangeSet): Promise<Refusal | undefined> {
  return (await Promise.all([...edits.keys()].map((file) => files.resolve(file)))).find(isRefusal);
}

function describe({ resolved, kind, evidence, typeLabel, files }: Fix): string {
  const rules = unique(resolved.map(({ ruleId }) => ruleId)).join(', ');
  const label = typeLabel ? ` The type is "${typeLabel}".` : '';
  const places = files.length > 1 ? ` It edits ${files.join(', ')}.` : '';
  return `It fixes ${rules}; the kind is "${kind}", and the evidence is "${evidence}".${label}${places}`;
}

/** Offers the judge one proposal after another, until it accepts one. */
export async function submit(
  toolbox: Call,
  { findings }: Pick<Found, 'findings'>,
  proposals: ChangeSet[],
): Promise<Answer | Refusal> {
  const refusals: Refusal[] = [];
  for (const proposal of proposals) {
    const target = proposal.target ?? (toolbox.focus && findings[0]);
    const outside = await checkPaths(toolbox, proposal);
    const [verdict] = outside ? [outside] : (await toolbox.workspace.submit([{ ...proposal, target }])).values();
    if (verdict!.kind === 'refused') {
      refusals.push(verdict!);
      continue;
    }

    toolbox.signal.throwIfAborted();
    const unsaved = toolbox.workingTree?.save();
    if (unsaved) return unsaved;
    const { kind, evidence, typeLabel, files } = verdict!.fix;
    const next = toolbox.focus ? 'The task is done; stop here.' : 'Call lint_file to see what is left, or run_tests.';
    return answer(`Written. ${describe(verdict!.fix)}`, next, { written: true, kind, evidence, typeLabel, files });
  }
  // As in the night's report.
  return refusals.reduce((kept, other) => (isMoreTelling(other.reason, kept.reason) ? other : kept));
}

/** What `rename_variable` and `copy_parameter` share: find the variable, check the name, submit the edits. */
export async function submitNaming(
  toolbox: Call,
  tool: 'rename_variable' | 'copy_parameter',
  input: z.infer<typeof Naming>,
  edit: (found: Found, variable: Variable) => Edit[][] | Refusal,
): Promise<Answer | Refusal> {
  const found = await findFunctionForWriting(toolbox, input);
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
          kind: BODY,
          edits: editsIn(source.file, edits),
          by: 'model',
          tool,
          isMechanical: true,
        })),
      );
}
