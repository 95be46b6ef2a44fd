import type { Tool } from '@modelcontextprotocol/client';
import { Reading } from '../mcp/tools/read-function.js';
import type { Message, ModelClient } from '../model/client.js';
import { isVague } from '../recipes/naming/names.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { briefingFor, type Briefing } from './briefing.js';
import { houseRules } from './house-rules.js';
import { nativeExchange, type PromptFormat, type Turn } from './prompt-formats.js';
import { callIn, type ReadCall, type Said } from './read-answer.js';
import type { ToolClient } from './tool-client.js';

export const MAX_TOOL_CALLS = 8;
const MAX_FAILED_ATTEMPTS = 3;
/** No other answer from the model would change these. */
const FINAL = new Set(['over-limit', 'declined', 'needs-decision']);
/** Another name does not help an edit that was refused for what it does, so only these are worth a second one. */
const ABOUT_THE_NAME = new Set(['unsafe-edit', 'adds-finding', 'breaks-policy']);
// The fixed text comes first, so that a server's prefix cache can keep it.
const ROLE = 'You fix one lint finding in one function. The code must behave exactly as before.';

export interface Task {
  /** Why an earlier fix for this finding did not stand. */
  feedback?: string;
  deadline: Deadline;
}

export interface Session {
  model: ModelClient;
  tools: ToolClient;
  audit: Log;
  /** The tools that the model is offered for a task, the task's own first. */
  offered(briefing: Briefing, failures: number): Tool[];
  /** Whether a call of the model's is made, though its tool may not have been offered. */
  mayCall(tool: string): boolean;
  /** False for code that this model must not see. */
  admits(id: string, code: string): Promise<boolean>;
  formatFor(briefing: Briefing): PromptFormat | undefined;
  giveUp(format: PromptFormat): void;
}

export type TaskOutcome = { kind: 'fixed' } | Refusal;

function failed(detail: string): Refusal {
  return refuse('model-failed', detail, 'Leave this finding to a person, or try a larger model.');
}

/** A counterexample tells a reviewer something about the code. The model's other mistakes do not. */
function outcomeOf(refusals: Refusal[]): Refusal {
  const telling = refusals.find(({ reason }) => reason === 'changes-behaviour' || FINAL.has(reason));
  // An attempt that was cut off might have been the right one.
  const cutOff = refusals.find(({ transient }) => transient);
  return telling ?? cutOff ?? failed(refusals.at(-1)?.detail ?? `No edit within ${MAX_TOOL_CALLS} tool calls.`);
}

function opening({ tools }: Session, format: PromptFormat, turn: Turn, feedback?: string): Message[] {
  const notes = houseRules(tools.context.instructions);
  return [
    {
      role: 'system',
      content: `${ROLE}${format.how(turn)}${notes && `\nThe repo's own notes, for style only:\n${notes}`}`,
    },
    {
      role: 'user',
      content: format.ask(turn.briefing) + (feedback ? `\nAn earlier fix was refused: ${feedback}` : ''),
    },
  ];
}

/** The model's turn and the answer to it, in the form in which the model spoke. */
function exchange(reply: Said, call: ReadCall | undefined, result: string, turn: number): Message[] {
  if (call && !call.byLoop && reply.calls.length > 0) return nativeExchange(call, result, turn);
  return [
    { role: 'assistant', content: reply.content },
    { role: 'user', content: result },
  ];
}

/** What to tell a model whose new name only says where the variable stands. */
function objectionTo({ name, arguments: args }: ReadCall, { settled, ideas }: Briefing): string | undefined {
  const { newName } = (args ?? {}) as { newName?: unknown };
  if (name !== 'rename_variable' || typeof newName !== 'string' || !isVague(settled.name ?? '', newName))
    return undefined;
  return `${newName} does not say what the value is. Choose a name that does${ideas[0] ? `, such as ${ideas[0]}` : ''}.`;
}

async function converse(
  session: Session,
  format: PromptFormat,
  briefing: Briefing,
  { deadline, feedback }: Task,
): Promise<TaskOutcome | 'unsupported'> {
  const { model, tools, audit } = session;
  const refusals: Refusal[] = [];
  const turn = (): Turn => ({ briefing, tools: session.offered(briefing, refusals.length), failures: refusals.length });
  const messages = opening(session, format, turn(), feedback);
  const maxTokens = 300 + Math.ceil(briefing.brief.length / 2);
  const about = { model: model.endpoint.name, format: format.name, function: briefing.id };
  const [made, refused] = [new Set<string>(), new Set<string>()];
  let logged = 0;
  let vague: ReadCall | undefined;

  // The reading was the first call.
  for (let calls = 1; calls < MAX_TOOL_CALLS && refusals.length < MAX_FAILED_ATTEMPTS && !deadline.passed;) {
    const options = format.options(turn());
    const offered = options.tools?.length ? turn().tools.map(({ name }) => name) : undefined;
    audit({ event: 'prompt', ...about, tools: offered, messages: messages.slice(logged) });
    logged = messages.length;
    const temperature = 0.4 * refusals.length;
    const reply = await model.complete({ messages, temperature, max_tokens: maxTokens, ...options }, deadline);
    audit({ event: 'reply', ...about, ...reply });
    if (reply.kind === 'unsupported') return 'unsupported';
    if (reply.kind === 'down') return refuse('model-unavailable', reply.why, 'Check the model server.');
    if (reply.kind === 'garbled') {
      const refusal = failed(`No usable reply: ${reply.why}.`);
      if (reply.transient) return { ...refusal, transient: true };
      refusals.push({ ...refusal, transient: reply.wasCutOff });
      continue;
    }
    const names = [...reply.calls, ...tools.tools].map(({ name }) => name).filter((name) => session.mayCall(name));
    const call = callIn(reply, briefing, names);
    if (!call) {
      refusals.push(failed('The reply held no edit.'));
      continue;
    }
    const objection = vague ? undefined : objectionTo(call, briefing);
    if (objection) {
      vague = call;
      refusals.push(failed(objection));
      messages.push(...exchange(reply, call, objection, 0));
      continue;
    }
    // A model that sends a refused edit again has no other.
    if (briefing.open === 'code' && refused.has(JSON.stringify(call))) break;
    const result = await tools.call(call, call.byLoop ? 'loop' : 'model');
    calls += 1;
    if (result.data.written) return { kind: 'fixed' };
    if (result.refusal) refused.add(JSON.stringify(call));
    if (result.refusal) refusals.push(result.refusal);
    else if (made.has(JSON.stringify(call))) refusals.push(failed('The model repeated a call.'));
    made.add(JSON.stringify(call));
    const isNaming = call.name === briefing.tool && briefing.open === 'newName';
    if (isNaming && result.refusal && !ABOUT_THE_NAME.has(result.refusal.reason)) return result.refusal;
    if (FINAL.has(result.refusal?.reason ?? '')) break;
    // Without the question, a small model answers a refusal with an apology.
    const again = result.refusal && call.byLoop ? `\n${briefing.again}` : '';
    messages.push(...exchange(reply, call, result.text + again, calls));
  }
  if (vague && (await tools.call(vague, vague.byLoop ? 'loop' : 'model')).data.written) return { kind: 'fixed' };
  return outcomeOf(refusals);
}

/** One finding, in a fresh context. Only the judge's word ends it as fixed. */
export async function runTask(session: Session, briefing: Briefing, task: Task): Promise<TaskOutcome> {
  for (let format = session.formatFor(briefing); format; format = session.formatFor(briefing)) {
    const outcome = await converse(session, format, briefing, task);
    if (outcome !== 'unsupported') return outcome;
    session.giveUp(format);
  }
  return refuse(
    'model-unavailable',
    'The server takes neither tools nor a JSON schema. Set "model.mode" to "auto" or "rewrite".',
    'Change the mode.',
  );
}

/** Reads the function of a task through the tools. */
export async function readTask(session: Session, functionId: string): Promise<Briefing | Refusal> {
  const read = await session.tools.call({ name: 'read_function', arguments: { id: functionId } }, 'loop');
  if (read.refusal) return failed(read.refusal.detail);
  const reading = Reading.parse(read.data);
  if (!reading.step)
    return refuse(
      'too-complex',
      'The edit would reach into a function that is too complex.',
      'Leave this finding to a person.',
    );
  if (!reading.whole && !reading.step.name) return failed('The function is too long for the model to rewrite.');
  if (!(await session.admits(reading.id, reading.brief)))
    return failed('The function holds a secret, so it was not sent to the cloud.');
  return briefingFor(reading, reading.step, read.text);
}
