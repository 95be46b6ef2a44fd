import { groupBy } from '../system/lists.js';
import type { Toolbox } from './tool.js';

export interface Resource {
  name: 'rules' | 'tree' | 'instructions';
  description: string;
  read(toolbox: Toolbox): Promise<string> | string;
}

const INSTRUCTION_FILES = ['AGENTS.md', '.github/copilot-instructions.md'];
const MAX_CHARACTERS = 16_000;
const TYPE_RULES =
  'An edit may instead change only types, also in the signature, or only drop a needless `async`. The compiler must confirm the new type: no casts that hide `any`, and no `object`, `{}` or `Function`.';

function rulesInForce({ workspace: { settings }, rules = {}, workingTree }: Toolbox): string {
  const { bannedPatterns = [], disallowedLicenses = [] } = settings.policy ?? {};
  const lists = {
    "Rules adopted on top of the repo's ESLint config": Object.keys(rules),
    'Rules left to a person': settings.flagOnlyRules,
    'Banned patterns': bannedPatterns,
    'Disallowed licences': disallowedLicenses,
  };
  return [
    `Only functions with a complexity below ${settings.threshold} are edited, one at a time.`,
    "An edit must fix a finding, add none, silence nothing, and keep the function's signature, comments and behaviour.",
    ...(workingTree ? [TYPE_RULES] : []),
    ...Object.entries(lists).flatMap(([title, items]) => (items.length > 0 ? `${title}: ${items.join(', ')}` : [])),
  ].join('\n');
}

/** Every path, or where they are too many, every folder with its count. */
async function tree({ files }: Toolbox): Promise<string> {
  const all = (await files.list()).sort();
  if (all.join('\n').length <= MAX_CHARACTERS) return all.join('\n');
  const folders = groupBy(all, (file) => file.split('/').slice(0, -1).slice(0, 3).join('/'));
  return [
    `${all.length} files; search_codebase finds them.`,
    ...[...folders].map(([folder, { length }]) => `${folder || '.'}/ (${length})`),
  ].join('\n');
}

async function instructions({ files }: Toolbox): Promise<string> {
  const texts = await Promise.all(INSTRUCTION_FILES.map((file) => files.read(file)));
  return texts
    .filter((text) => typeof text === 'string')
    .join('\n\n')
    .trim();
}

export const RESOURCES: Resource[] = [
  { name: 'rules', description: 'The rules that every edit is judged by', read: rulesInForce },
  {
    name: 'tree',
    description: "The repo's files",
    read: async (toolbox) => (await tree(toolbox)).slice(0, MAX_CHARACTERS),
  },
  {
    name: 'instructions',
    description: 'What the repo tells coding agents',
    read: async (toolbox) => (await instructions(toolbox)).slice(0, MAX_CHARACTERS * 4),
  },
];

export function uriOf(name: Resource['name']): string {
  return `nightmend://${name}`;
}
