import type { DraftContext } from '../draft/context.js';
import type { RemoteDraft } from '../draft/records/remote-draft.js';
import type { Tool } from '../mcp/tool.js';
import type { SweepRequest } from '../setup/request.js';
import type { Deadline } from '../system/deadline.js';
import type { Log } from '../system/files.js';
import type { Backlog } from './backlog.js';
import type { Choice } from './choose-files.js';
import type { JudgedFixes } from './judged-fixes.js';

/** What a night knows before it opens its tools. */
export interface Job {
  request: SweepRequest;
  repo: DraftContext;
  draft: RemoteDraft;
  tracked: string[];
  choice: Choice;
  /** The present name of each file that the draft's fixes edit. */
  names: Map<string, string>;
  backlog: Backlog;
  /** Ids of declined findings to allow again, whose keys are not known yet. */
  reconsidered: string[];
  deadline: Deadline;
  audit: Log;
  judged: JudgedFixes;
  externalTools: Tool[] | undefined;
}
