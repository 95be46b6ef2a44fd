import type { Tool } from '@modelcontextprotocol/client';
import { Reading } from '../mcp/tools/read-function.js';
import type { Message, ModelClient } from '../model/client.js';
import { refuse, type Refusal } from '../result/reasons.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import type { Briefing, PromptFormat } from './prompt-formats.js';
import { houseRules } from './house-rules.js';
import type { ToolClient } from './tool-client.js';

export const MAX_TOOL_CALLS = 8;
const MAX_FAILED_ATTEMPTS = 3;
const MAX_TREE_CHARACTERS = 300;
/** No other answer from the model would change these. */
const FINAL = new Set(['over-limit', 'declined', 'needs-decision']);

export interface Task {
  functionId: string;
  /** Why an earlier fix for this finding did not stand. */
  feedback?: string;
  deadline: Deadline;
}

export interface Session {
  model: ModelClient;
  tools: ToolClient;
  audit: Log;
  /** The tools that the model is offered. */
  offered: Tool[];
  /** False for code that this model must not see. */
  admits(id: string, code: string): Promise<boolean>;
  formatFor(reading: Reading): PromptFormat | undefined;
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

async function converse(
  session: Session,
  format: PromptFormat,
  briefing: Briefing,
  { deadline, feedback }: Task,
): Promise<TaskOutcome | 'unsupported'> {
  const { model, tools, audit } = session;
  const note = feedback ? `\nAn earlier fix was refused: ${feedback}` : '';
  const messages: Message[] = format.opening({
    ...briefing,
    text: briefing.text + note,
    brief: briefing.brief + note,
  });
  const refusals: Refusal[] = [];
  const maxTokens = 300 + Math.ceil(briefing.brief.length / 2);

  // The reading was the first call.
  const made = new Set<string>();
  for (let calls = 1; calls < MAX_TOOL_CALLS && refusals.length < MAX_FAILED_ATTEMPTS && !deadline.passed;) {
    const temperature = refusals.length === 0 ? 0 : 0.4 * refusals.length;
    const reply = await model.complete(
      { messages, temperature, max_tokens: maxTokens, ...format.options(briefing, refusals.length) },
      deadline,
    );
    audit({ event: 'reply', model: model.endpoint.name, format: format.name, function: briefing.id, ...reply });
    if (reply.kind === 'unsupported') return 'unsupported';
    if (reply.kind === 'down') return refuse('model-unavailable', reply.why, 'Check the model server.');
    if (reply.kind === 'garbled' && reply.transient)
      return { ...failed(`No usable reply: ${reply.why}.`), transient: true };
    const call = reply.kind === 'said' ? format.callIn(reply, briefing) : undefined;
    if (reply.kind !== 'said' || !call) {
      refusals.push(
        reply.kind === 'garbled'
          ? { ...failed(`No usable reply: ${reply.why}.`), transient: reply.wasCutOff }
          : failed('The reply held no edit.'),
      );
      continue;
    }
    const result = await tools.call(call, call.byLoop ? 'loop' : 'model');
    calls += 1;
    if (result.data.written) return { kind: 'fixed' };
    if (result.refusal) refusals.push(result.refusal);
    else if (made.has(JSON.stringify(call))) refusals.push(failed('The model repeated a call.'));
    made.add(JSON.stringify(call));
    // Another name does not help a recipe whose edit was refused for what it does.
    const isRecipesFault =
      call.name === briefing.step?.tool &&
      briefing.step.name &&
      result.refusal &&
      !['unsafe-edit', 'adds-finding', 'breaks-policy'].includes(result.refusal.reason);
    if (isRecipesFault) return result.refusal!;
    if (FINAL.has(result.refusal?.reason ?? '')) break;
    messages.push(...format.exchange(reply, call, result.text, calls));
  }
  return outcomeOf(refusals);
}

/** One finding in one function, in a fresh context. Only the judge's word ends it as fixed. */
export async function runTask(session: Session, task: Task): Promise<TaskOutcome> {
  const read = await session.tools.call({ name: 'read_function', arguments: { id: task.functionId } }, 'loop');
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

  const { rules, tree, instructions } = session.tools.context;
  const overview = `${rules}\nSome of the repo's files:\n${tree.slice(0, MAX_TREE_CHARACTERS).replace(/\n.*$/, '')}`;
  // Nobody can rewrite a function that they have seen only a part of.
  const tools = session.offered.filter(({ name }) => reading.whole || name !== 'replace_function');
  const briefing = {
    ...reading,
    text: read.text,
    tools,
    houseRules: houseRules(instructions),
    overview,
  };
  for (let format = session.formatFor(reading); format; format = session.formatFor(reading)) {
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
