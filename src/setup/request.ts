import type { OwnerConfig } from '../config/settings.js';
import type { Progress } from '../result/night.js';

/** One sweep of one repo, as the command line or the schedule asks for it. */
export interface SweepRequest {
  dir: string;
  owner: OwnerConfig;
  progress: Progress;
  dryRun?: boolean;
  /** The demo, the editor's server or a dry run started by hand. Only these go on where no sandbox works. */
  isAttended?: boolean;
  all?: boolean;
  since?: string;
  noModel?: boolean;
  /** Declined rules and ids of declined findings to allow again, or `all`. */
  reconsider?: string[];
  /** Rules and ids of proposals to accept, or `all`. */
  accept?: string[];
}
