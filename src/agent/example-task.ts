import { boundsOfProposals } from '../changes/fence.js';
import { REPLACE } from '../kinds/replace/kind.js';
import { fenced } from '../mcp/tool.js';
import type { ChatRequest } from '../model/chat-request.js';
import type { Message, ModelClient } from '../model/client.js';
import { addImports } from '../proposals/imports.js';
import type { Proposer } from '../proposals/proposer.js';
import { generalise } from '../proposals/replacements/generalise.js';
import type { FindingGroup } from '../proposals/replacements/groups.js';
import { offerReplacement, type KnownReplacement } from '../proposals/replacements/offer.js';
import type { TeamCode } from '../proposals/team-code.js';
import { code } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import { refuse, type Refusal } from '../result/reasons.js';
import { lastName, nodesIn, smallestNodeAround, spanOf, type Node, type Span } from '../syntax/ast.js';
import { applyEdits } from '../syntax/edits.js';
import { variableOf } from '../syntax/scope.js';
import { Source, tryParse } from '../syntax/source.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import { parseJson } from '../system/json.js';
import { groupBy, surplus, unique } from '../system/lists.js';

const MAX_TRIES = 3;
const MAX_SITE_LENGTH = 320;
const MAX_NAMES = 3;
const SYSTEM =
  'You fix one lint finding. Reply with only the new version of the code, as JSON: {"code": "…"}. Change only what the message asks for, and keep every argument, attribute and value. Write no import and no comment.';

/** Without it, a small model explains itself until its reply is cut off. */
const ONLY_CODE: ChatRequest['response_format'] = {
  type: 'json_schema',
  json_schema: {
    name: 'fix',
    schema: {
      type: 'object',
      properties: { code: { type: 'string' } },
      required: ['code'],
      additionalProperties: false,
    },
  },
};

/** What a model needs to work on a group of findings. */
export interface ExampleContext {
  model: ModelClient;
  proposer: Proposer;
  team: TeamCode;
  audit: Log;
  deadline: Deadline;
}

/** The expression or element that a finding is part of. */
function codeAround(source: Source, finding: Finding): Node {
  let node = smallestNodeAround(source.program, finding);
  for (let { parent } = node; parent; { parent } = node) {
    const isHead =
      ('callee' in parent && parent.callee === node) ||
      (parent.type === 'MemberExpression' && node.type === 'Identifier');
    if (
      !isHead &&
      !/^JSX(OpeningElement|Attribute|Identifier)$/.test(node.type) &&
      parent.type !== 'JSXAttribute' &&
      node.type !== 'TemplateElement'
    )
      break;
    node = parent;
  }
  return node;
}

/** A small site that the fence leaves open, with the commonest kind of code in the group. */
function chooseSite(
  { proposer: { workspace } }: ExampleContext,
  { findings }: FindingGroup,
): { finding: Finding; span: Span } | undefined {
  const sites = findings.slice(0, 40).flatMap((finding) => {
    const { source } = workspace.stateOf(finding.file);
    const node = codeAround(source, finding);
    const span = spanOf(node);
    const isOpen = !REPLACE.checkSpans(source, [span], boundsOfProposals(workspace.settings));
    const head = `${node.type} ${/^<?[\w$.]*/.exec(node.type === 'CallExpression' ? (lastName(node.callee) ?? '') : '')![0]}`;
    return isOpen && span.end - span.start <= MAX_SITE_LENGTH ? { finding, span, head } : [];
  });
  const [commonest = []] = [...groupBy(sites, ({ head }) => head).values()].sort((a, b) => b.length - a.length);
  return commonest.sort((a, b) => a.span.end - a.span.start - (b.span.end - b.span.start))[0];
}

/** The message, what the modules and names in it export, and the team's own uses of those. */
function briefingFor({ team }: ExampleContext, { ruleId, message }: FindingGroup, old: string): string {
  const words = unique(message.match(/[\w$@~][\w$@/.-]*[\w$]/g) ?? []).flatMap((word) =>
    word.includes('/') ? word : word.split('.')[0]!,
  );
  const named = unique(words).filter(
    (word) => !old.includes(word) && (word.includes('/') || (word.length > 3 && team.importOf(word))),
  );
  const exported = unique(named.flatMap((word) => team.exportsOf(word)));
  const names = unique([
    ...named.filter((word) => !word.includes('/')),
    ...exported.map((line) => /^export (?:async )?\w+ ([\w$]+)/.exec(line)![1]!),
  ]);
  const uses = names.slice(0, MAX_NAMES).flatMap((name) => team.usesOf(name));
  return [
    exported.length > 0 && `The project exports:\n${exported.join('\n')}`,
    uses.length > 0 && `The team writes:\n${uses.join('\n')}`,
    `The rule ${ruleId} says: ${message}`,
    `Rewrite this code:\n${fenced(old)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function codeOfAnswer(content: string): string {
  const text = [...content.matchAll(/```\w*\r?\n([^]*?)```/g)].at(-1)?.[1] ?? content;
  const given = (parseJson(text) as { code?: unknown } | undefined)?.code;
  const code = typeof given === 'string' ? given : text;
  return code
    .replace(/^\s*(import .* from .*|\/\/.*)$/gm, '')
    .trim()
    .replace(/;$/, '');
}

/** A small model likes to copy a placeholder from the message in the place of the code's own values. */
function lostValue(source: Source, span: Span, answer: string): string | undefined {
  const values = nodesIn(smallestNodeAround(source.program, span)).filter(
    (node) =>
      node.type === 'Identifier' &&
      variableOf(source, node)?.defs.some(({ type }) => type !== 'ImportBinding') &&
      !('callee' in node.parent && node.parent.callee === node),
  );
  return values.map((node) => lastName(node)!).find((name) => !answer.includes(name));
}

function classesIn(code: string): string[] {
  return [...code.matchAll(/\bclass(?:Name)?=(["'])(.*?)\1/gs)].flatMap(([, , names]) => names!.match(/\S+/g) ?? []);
}

/** Neither lint nor the compiler notices a class name that was made up or dropped. */
function problemWithClasses(team: TeamCode, { message }: Finding, old: string, answer: string): string | undefined {
  const [before, after] = [classesIn(old), classesIn(answer)];
  const [gone, added] = [surplus(before, after), surplus(after, before)];
  const madeUp = added.find((name) => !message.includes(name) && !team.has(name));
  if (madeUp) return `The project has no class ${madeUp}. Use one that the message names.`;
  return gone.length > Math.max(added.length, 1)
    ? `Change only one of the classes ${gone.join(', ')}, and keep the others.`
    : undefined;
}

/** The replacement that an answer amounts to, once the judge has passed it at its own site. Else what to tell the model. */
async function replacementFrom(
  { proposer: { workspace }, team }: ExampleContext,
  finding: Finding,
  span: Span,
  answer: string,
): Promise<KnownReplacement | string> {
  const state = workspace.stateOf(finding.file);
  const { source } = state;
  const lost = lostValue(source, span, answer);
  if (lost) return `The code no longer uses ${lost}. Keep it.`;
  const problem = problemWithClasses(team, finding, source.text.slice(span.start, span.end), answer);
  if (problem) return problem;
  const edited = tryParse(source.file, applyEdits(source.text, [{ ...span, text: answer }]));
  if (edited instanceof Error) return 'That does not parse in the place of the code. Send only what replaces it.';

  // The team's own imports say where a new name comes from.
  const had = new Set(source.text.match(/[\w$]+/g));
  const fresh = unique(answer.match(/(?<![\w$."'-])[A-Za-z_$][\w$]*(?![\w$-]*=)/g) ?? []).filter(
    (name) => !had.has(name) && name.length > 1,
  );
  const imports = addImports(state, fresh.flatMap((name) => team.importOf(name) ?? []).join('\n'), span);
  if ('kind' in imports) return imports.detail;
  const [replacement] = generalise(
    source,
    new Source(source.file, applyEdits(source.text, [...imports, { ...span, text: answer }])),
    finding,
  );
  const known = replacement && {
    replacement,
    origin: 'model' as const,
    learnedFrom: `the model's edit of ${code(`${finding.file}:${finding.line}`)}`,
  };
  const offer = known && offerReplacement(state, finding, known);
  if (!offer) return 'The finding is still there. Change the code that the message names.';
  const [verdict] =
    offer.kind === 'refused' ? [offer] : (await workspace.tryOut([{ ...offer, isInDraft: true }])).values();
  return verdict!.kind === 'refused' ? verdict!.detail : known;
}

/** Has the model fix one site of a group, and generalises its edit. A refusal that is `transient` says nothing of the model. */
export async function askForExample(context: ExampleContext, group: FindingGroup): Promise<KnownReplacement | Refusal> {
  const { model, proposer, audit, deadline } = context;
  const failed = (why: string, transient = false): Refusal => ({
    ...refuse('model-failed', why, 'Fix one site by hand.'),
    transient,
  });
  const site = chooseSite(context, group);
  if (!site) return failed('No site is small enough, and within the fence.', true);
  const { finding, span } = site;
  const old = proposer.workspace
    .file(finding.file)!
    .text.slice(span.start, span.end)
    .replace(/\s*\n\s*/g, ' ');
  const messages: Message[] = [
    { role: 'system', content: SYSTEM },
    { role: 'user', content: briefingFor(context, group, old) },
  ];
  const about = { id: finding.file, rule: finding.ruleId };
  let why = '';
  for (let tries = 0; tries < MAX_TRIES; tries += 1) {
    audit({ event: 'prompt', ...about, messages: messages.slice(tries * 2) });
    const request = { messages, temperature: 0.3 * tries, max_tokens: 200 };
    const held = await model.complete({ ...request, response_format: ONLY_CODE }, deadline);
    const reply = held.kind === 'unsupported' ? await model.complete(request, deadline) : held;
    audit({ event: 'reply', ...about, ...reply });
    if (reply.kind !== 'said') return failed(reply.why, reply.kind !== 'garbled' || reply.transient);
    const result = await replacementFrom(context, finding, span, codeOfAnswer(reply.content));
    if (typeof result !== 'string') return result;
    why = result;
    messages.push(
      { role: 'assistant', content: reply.content },
      { role: 'user', content: `${why.slice(0, 400)}\nTry again.` },
    );
  }
  return failed(why);
}
