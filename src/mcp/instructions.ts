import { readTracked } from './paths.js';
import type { Toolbox } from './tool.js';

const FILES = ['AGENTS.md', '.github/copilot-instructions.md'];

/** What the repo tells coding agents. */
export async function instructionsOf(toolbox: Toolbox): Promise<string> {
  const texts = await Promise.all(FILES.map((file) => readTracked(toolbox, file)));
  return texts
    .filter((text) => typeof text === 'string')
    .join('\n\n')
    .trim();
}
