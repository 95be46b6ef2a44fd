import { z } from 'zod';
import type { Chunk } from '../../search/code-search.js';
import { Deadline } from '../../system/deadline.js';
import { answer, defineTool, fenced } from '../tool.js';

const PAGE = 12;
const LINES_SHOWN = 6;
/** Most hosts give up on a call after 60 s. */
const EMBEDDING_MS = 40_000;

/** A few lines of a chunk: from the query itself if it is there. */
function excerpt(
  { file, from, to, name, text }: Chunk,
  query: string,
): { file: string; line: number; endLine: number; id?: string; excerpt: string } {
  const lines = text.split('\n');
  const hit = lines.findIndex((line) => line.toLowerCase().includes(query.toLowerCase()));
  const first = hit < 0 ? lines.findIndex((line) => line.trim()) : hit;
  const shown = lines.slice(first, first + LINES_SHOWN).map((line) => line.trimEnd().slice(0, 120));
  return {
    file,
    line: from + first + 1,
    endLine: to,
    id: name && `${file}#${name}`,
    excerpt: shown.join('\n').trimEnd(),
  };
}

export const searchCodebaseTool = defineTool({
  name: 'search_codebase',
  description: 'Find code by a name, a piece of text or a description of what it does.',
  effect: 'reads',
  input: z.object({
    query: z.string().trim().min(1).max(1000),
    offset: z.int().min(0).optional().describe('How many results to skip'),
  }),
  async run({ query, offset = 0 }, { search, files, signal, progress }) {
    const { chunks, how, note } = await (
      await search()
    ).search(query, files, { signal, progress, deadline: new Deadline(EMBEDDING_MS) });
    const results = chunks.slice(offset, offset + PAGE).map((chunk) => excerpt(chunk, query));
    const listed = results.map(
      ({ file, line, id, excerpt: code }) => `${file}:${line}${id ? ` (id ${id})` : ''}\n${fenced(code)}`,
    );
    const more =
      chunks.length > offset + PAGE ? ` For more results, call search_codebase with offset ${offset + PAGE}.` : '';
    return answer(
      [results.length > 0 ? `By ${how} search:` : 'Nothing was found.', note, ...listed].filter(Boolean).join('\n'),
      results.length > 0
        ? `Call read_function with an id, or read_file with a path and line.${more}`
        : 'Call search_codebase with other words.',
      { how, note, results },
    );
  },
});
