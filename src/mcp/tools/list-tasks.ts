import { z } from 'zod';
import { MOST_CAUSES } from '../../report/causes.js';
import { waiting } from '../../report/proposals.js';
import { describeTasks } from '../../report/task-text.js';
import { refuse } from '../../result/reasons.js';
import { answer, defineTool } from '../tool.js';

const PAGE_SIZE = 40;

export const listTasksTool = defineTool({
  name: 'list_tasks',
  description: 'List the findings that the last night left, likely bugs first, each with why and what was tried.',
  effect: 'reads',
  input: z.object({ offset: z.int().min(0).optional().describe('How many tasks to skip') }),
  async run({ offset = 0 }, { readTasks, files }) {
    const list = readTasks?.();
    if (!list?.runs.length)
      return refuse(
        'no-evidence',
        list?.notes.join(' ') ?? 'This server has no reports.',
        'Call lint_file for the findings of a file.',
      );
    const allowed = new Set(await files.list());
    const tasks = list.tasks.filter(({ file }) => allowed.has(file));
    const hidden = list.tasks.length - tasks.length;
    const notes = hidden > 0 ? [...list.notes, `Left out: ${hidden} in files that the tools cannot read.`] : list.notes;
    const page = tasks.slice(offset, offset + PAGE_SIZE);
    const shown = offset + page.length;
    const more = tasks.length > shown ? ` For ${tasks.length - shown} more, call list_tasks with offset ${shown}.` : '';
    const next = page[0]
      ? `Call lint_file with path ${JSON.stringify(page[0].file)}, for its findings as they are now. To clear a cause, call read_file on it, then propose_edits. The judge refuses edits that change behaviour, so show a bug's fix to your user instead.${more}`
      : 'Stop; there are no more tasks.';
    const proposals = offset > 0 ? [] : waiting(list.proposals.filter(({ example }) => allowed.has(example.file)));
    const causes = offset > 0 ? [] : list.causes.filter(({ file }) => allowed.has(file)).slice(0, MOST_CAUSES);
    return answer(describeTasks({ ...list, notes, causes, proposals, tasks }, page), next, {
      runs: list.runs,
      notes,
      causes,
      proposals,
      tasks: page,
      total: tasks.length,
    });
  },
});
