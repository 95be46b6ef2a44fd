import type { Engine } from '../engine/engine.js';
import type { Finding } from '../result/finding.js';
import type { Toolchain } from '../setup/toolchain.js';
import type { Deadline } from '../system/deadline.js';
import type { Job } from './job.js';

export async function propose(
  job: Job,
  tools: Toolchain,
  engine: Engine,
  findings: Finding[],
  deadline: Deadline,
): Promise<void> {
  await engine.tryProposals(findings, deadline);
}
