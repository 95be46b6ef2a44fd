import type { TypeChoice } from '../compiler/protocol.js';
import { fenced } from '../mcp/tool.js';
import { askForAName, type Reading } from '../mcp/tools/read-function.js';
import { ruleFor } from '../recipes/all-rules.js';
import { showFunction } from '../recipes/replace-function.js';
import type { Finding } from '../result/finding.js';
import { lineAround } from '../syntax/lines.js';
import type { Source } from '../syntax/source.js';
import { workedExampleFor } from './worked-examples.js';

const MAX_SHOWN_LENGTH = 1200;
const MAX_KEYS_SHOWN = 8;
const ANOTHER_NAME = 'Answer with one other name and nothing else.';

/** One task as the model is told it. Each is one call of one tool, of which the model gives one argument. */
export interface Briefing {
  /** The function's id, or the file for a type outside any function. */
  id: string;
  /** The code, its finding and what else is known. */
  brief: string;
  /** The same, with the step as a tool call. */
  text: string;
  /** The step, for a model that answers in plain text. */
  question: string;
  /** The same, after a refusal. */
  again: string;
  tool: string;
  /** The arguments that the task has settled. */
  settled: Record<string, string>;
  /** The argument that the model gives. `autofix` takes none. */
  open?: 'code' | 'newName' | 'typeName';
  /** Answers that would do, for a model that finds none of its own. */
  ideas: string[];
  /** For a rewrite: a task like it, and the right answer. */
  example?: string;
}

function exampleOf(ruleId: string): string | undefined {
  const example = workedExampleFor(ruleId);
  return (
    example &&
    `Example. For ${ruleId} in\n${fenced(example.before, 'js')}\nyour whole answer is\n${fenced(example.after, 'js')}`
  );
}

/** `text` is `read_function`'s whole result. */
export function briefingFor({ id, hash, brief }: Reading, step: NonNullable<Reading['step']>, text: string): Briefing {
  const known = { id, brief, text, tool: step.tool, ideas: step.ideas ?? [] };
  if (step.name === undefined)
    return {
      ...known,
      question:
        'Answer only with the whole function in one code fence, with the finding fixed and nothing else changed.',
      example: step.ruleId === undefined ? undefined : exampleOf(step.ruleId),
      again:
        'Start again from the first version, and fix it in another way. Answer only with the function, in one code fence.',
      settled: { id, hash },
      open: step.tool === 'autofix' ? undefined : 'code',
    };
  return {
    ...known,
    question: `${step.name} needs ${askForAName(step)}. Answer with that one name and nothing else.`,
    again: ANOTHER_NAME,
    settled: { id, hash, name: step.name },
    open: 'newName',
  };
}

/** What to ask for, with what the model must know to answer. */
function askForAType(choices: TypeChoice[]): { facts: string[]; wanted: string } {
  const existing = choices.filter(({ kind }) => kind === 'existing');
  const fresh = choices.find(({ kind }) => kind !== 'existing');
  const suchAs = fresh?.idea ? `, such as ${fresh.idea}` : '';
  if (fresh?.kind === 'type-parameter')
    return {
      facts: ['The `any` becomes a type parameter.'],
      wanted: `a name for that type parameter, which is T and a word for what the value is${suchAs}`,
    };
  const facts = [
    ...existing.map(({ name, members }) => `Existing type ${name} has: ${members.slice(0, MAX_KEYS_SHOWN).join(', ')}`),
    ...(fresh ? [`A new interface would have: ${fresh.members.join('; ')}`] : []),
  ];
  const one = `the existing type that says what the value is (${existing.map(({ name }) => name).join(' or ')})`;
  const another = `a new name in PascalCase that says what the whole value is${suchAs}`;
  return { facts, wanted: existing.length === 0 ? another : fresh ? `${one} or, if none does, ${another}` : one };
}

export function typeBriefingFor(source: Source, finding: Finding, choices: TypeChoice[]): Briefing {
  const fn = source.functionOf(finding);
  const line = lineAround(source.text, finding.start).trim();
  // The start of a long function says nothing of the value, and makes a small model ramble.
  const code = fn && fn.end - fn.start <= MAX_SHOWN_LENGTH ? showFunction(source, fn) : line;
  const flagged = source.text.slice(Math.max(finding.start - 30, 0), finding.end).replace(/^[^]*[\n(,]\s*/, '');
  const at = flagged.endsWith('any') && !flagged.includes(']') ? flagged : line;
  const { facts, wanted } = askForAType(choices);
  // Shown the body and the finding, a small model sets out to write the return type itself.
  const site =
    ruleFor(finding.ruleId).typeQuestion === 'return-type'
      ? [fenced(line.slice(0, MAX_SHOWN_LENGTH), 'ts')]
      : [fenced(code.slice(0, MAX_SHOWN_LENGTH), 'ts'), `Finding: ${finding.message} At: ${at.slice(0, 120)}`];
  const brief = [...site, ...facts].join('\n');
  return {
    id: fn ? `${source.file}#${fn.id}` : source.file,
    brief,
    text: `${brief}\nNext: Call name_type with, as typeName, ${wanted}.`,
    question: `Give ${wanted}. Answer with that one name and nothing else.`,
    again: ANOTHER_NAME,
    tool: 'name_type',
    settled: {},
    open: 'typeName',
    ideas: choices.flatMap(({ kind, name, idea }) => (kind === 'existing' ? name : (idea ?? []))),
  };
}
