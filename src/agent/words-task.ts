import { fenced } from '../mcp/tool.js';
import type { Message } from '../model/client.js';
import { offerReplacement, type KnownReplacement } from '../proposals/replacements/offer.js';
import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { lineStart } from '../syntax/lines.js';
import type { ExampleContext } from './example-task.js';

const MAX_TRIES = 2;
const MAX_VALUES_SHOWN = 8;
const CONTEXT_LENGTH = 300;
const PLACEHOLDER =
  /^(my|your|some|unique|the)?[ _-]?(todo|tbd|x+|foo|placeholder|example|description|descriptive.*|text|value|name|label|title|alt( text)?|image|picture|photo|(data-)?test[ _-]?id|id|words.*)[ _-]?\d*$/i;

/** Why some words may not stand at a site. */
function problemWithWords(words: string, taken: ReadonlySet<string>, message: string): string | undefined {
  if (!/^[\p{L}\p{N}][\p{L}\p{N} _.,:'-]{1,79}$/u.test(words)) return 'Reply with a few plain words only.';
  if (PLACEHOLDER.test(words) || message.includes(words)) return 'That is a placeholder. Say what this element is for.';
  return taken.has(words) ? 'That value is in use already. Choose one that only fits this element.' : undefined;
}

async function askForWords(
  { model, proposer, audit, deadline }: ExampleContext,
  finding: Finding,
  attribute: string,
  taken: Set<string>,
): Promise<string | Refusal> {
  const { file, start, end, message, ruleId } = finding;
  const { text } = proposer.workspace.file(file)!;
  const around = text.slice(lineStart(text, Math.max(start - CONTEXT_LENGTH, 0)), end + CONTEXT_LENGTH);
  const shown = [...taken].slice(0, MAX_VALUES_SHOWN);
  const content = [
    `In ${file}:\n${fenced(around)}`,
    ...(shown.length > 0 ? [`Other elements have these values of ${attribute}: ${shown.join('; ')}`] : []),
    `Write the value of ${attribute} for ${text.slice(start, end).replace(/\s+/g, ' ').slice(0, 200)}\nReply with the value only.`,
  ].join('\n\n');
  const messages: Message[] = [{ role: 'user', content }];
  let why = '';
  for (let tries = 0; tries < MAX_TRIES; tries += 1) {
    audit({ event: 'prompt', id: file, rule: ruleId, messages: messages.slice(tries * 2) });
    const reply = await model.complete({ messages, temperature: 0.4 * tries, max_tokens: 40 }, deadline);
    audit({ event: 'reply', id: file, rule: ruleId, ...reply });
    if (reply.kind !== 'said')
      return refuse(reply.kind === 'down' ? 'model-unavailable' : 'model-failed', reply.why, 'Check the model.');
    const words = /"([^"\n]+)"/.exec(reply.content)?.[1] ?? reply.content.replace(/^[`'\s]+|[`'.\s]+$/g, '');
    why = problemWithWords(words, taken, message) ?? '';
    if (!why) return words;
    messages.push({ role: 'assistant', content: reply.content }, { role: 'user', content: why });
  }
  return refuse('model-failed', `The model gave no usable ${attribute}. ${why}`, 'Write it by hand.');
}

/** Makes an accepted replacement at these findings, with words from the model at each. */
export async function fixWithWords(
  context: ExampleContext,
  known: KnownReplacement,
  findings: Finding[],
): Promise<void> {
  const { proposer, team, deadline } = context;
  const { workspace, acceptances } = proposer;
  const attribute = /([\w-]+)\W+\$WORDS/.exec(known.replacement.rewrite)?.[1] ?? 'the text';
  const taken = new Set([...team.valuesOf(attribute), ...workspace.fixes.flatMap(({ value }) => value ?? [])]);
  for (const { file, id } of findings) {
    const finding = workspace.file(file)!.findings.find((each) => each.id === id);
    const probe = finding && offerReplacement(workspace.stateOf(file), finding, known);
    if (deadline.passed || workspace.room.exhausted) return;
    if (!probe || probe.kind === 'refused' || proposer.fenceFor(probe)) continue;
    const words = await askForWords(context, finding, attribute, taken);
    const offer = typeof words === 'string' ? offerReplacement(workspace.stateOf(file), finding, known, words)! : words;
    const [verdict] =
      offer.kind === 'refused'
        ? [offer]
        : (await workspace.submit([{ ...offer, by: 'model', value: words as string }], acceptances)).values();
    if (verdict!.kind === 'accepted') taken.add(words as string);
    else if (verdict!.isUnaccepted || verdict!.reason === 'model-unavailable') return;
    else workspace.flag(id, verdict!, true);
  }
}
