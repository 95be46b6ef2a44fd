import type { z } from 'zod';
import type { Rules } from '../config/schema.js';
import type { Checks } from '../project/checks.js';
import type { TaskList } from '../report/tasks.js';
import type { FindingId } from '../result/finding.js';
import type { Progress } from '../result/night.js';
import type { Refusal } from '../result/reasons.js';
import type { CodeSearch } from '../search/code-search.js';
import type { Workspace } from '../workspace/workspace.js';
import type { RepoFiles } from './repo-files.js';

/** By day the files are a person's, who edits them too. */
export interface WorkingTree {
  /** Takes a file into the workspace as it is on disk now. Returns why, if it cannot. */
  load(file: string): Promise<string | undefined>;
  /** Writes the accepted edit to disk. */
  save(): Refusal | undefined;
}

/** A function before and after a fix. */
export type FixExample = { before: string; after: string };

/** The finding that the agent is working on. Every edit must fix it. */
interface Focus {
  file: string;
  id: FindingId;
  /** How much code its model can take. */
  longest: number;
  /** The model is not on this machine, so it is shown no code but its own function. */
  isRemote?: boolean;
}

/** What the tools work on. */
export interface Toolbox {
  workspace: Workspace;
  files: RepoFiles;
  search(): Promise<CodeSearch>;
  withChecks<Result>(use: (checks: Checks) => Promise<Result>, progress: Progress): Promise<Result>;
  /** The rules to adopt. */
  rules?: Rules;
  /** Other servers' tools. */
  externalTools?: Tool[];
  workingTree?: WorkingTree;
  /** What the last night left. */
  readTasks?: () => TaskList;
  /** A fix of this rule that the base branch has merged. */
  mergedFix?: (ruleId: string) => Promise<FixExample | undefined>;
  focus?: Focus;
}

/** The toolbox during one call. */
export interface Call extends Toolbox {
  signal: AbortSignal;
  progress(text: string): void;
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** What the caller should do now. */
  next: string;
  data: Record<string, unknown>;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  effect: 'reads' | 'writes' | 'runs';
  input: Input;
  /** Another server's JSON Schema, in place of that of `input`. */
  schema?: object;
  run(input: z.infer<Input>, call: Call): Promise<Answer | Refusal> | Answer | Refusal;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool;
}

export function answer(text: string, next: string, data: Record<string, unknown> = {}): Answer {
  return { kind: 'answer', text, next, data };
}

export function fenced(code: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function isRefusal(value: unknown): value is Refusal {
  return (value as Refusal | undefined)?.kind === 'refused';
}
