// Asks a real model for one example for each of a checkout's largest groups of findings, as a night does, and prints the
// replacement that comes of it, for a reader to accept or reject. Groups with a fixer, a recipe or a suggestion are left out.
//   node bench/examples.js DIR CONFIG GROUPS     (CONFIG names the model; NIGHTMEND_HOME keeps the clone)
import path from 'node:path';
import { askForExample } from '../dist/src/agent/example-task.js';
import { loadOwnerConfig } from '../dist/src/config/settings.js';
import { Engine } from '../dist/src/engine/engine.js';
import { scan } from '../dist/src/engine/scan.js';
import { isSweptType } from '../dist/src/frameworks/file-types.js';
import { readCheckout } from '../dist/src/git/checkout.js';
import { repoKey } from '../dist/src/git/repo-key.js';
import { groupsToLearn } from '../dist/src/proposals/replacements/groups.js';
import { tryProposals } from '../dist/src/proposals/trial.js';
import { describeProposal } from '../dist/src/report/proposals.js';
import { namesRule } from '../dist/src/result/rule-names.js';
import { openRepo } from '../dist/src/setup/open-repo.js';
import { openToolchain } from '../dist/src/setup/toolchain.js';
import { Deadline } from '../dist/src/system/deadline.js';

const [dir, config, most] = process.argv.slice(2);
if (!most) throw new Error('usage: node bench/examples.js DIR CONFIG GROUPS');
const SMALLEST_GROUP = 4;

const owner = loadOwnerConfig(process.env, config);
const request = { dir, owner, progress: () => {}, dryRun: true };
const checkout = await readCheckout(dir);
const repo = await openRepo(request, checkout, path.join(owner.home.clones, repoKey(checkout)));
await repo.clone.reset(repo.baseCommit);
const tracked = await repo.clone.files(repo.baseCommit);
const folder = path.relative(checkout.root, checkout.dir);
const files = tracked.filter((file) => isSweptType(file) && file.startsWith(folder));
const tools = await openToolchain(request, repo, { commit: repo.baseCommit, tracked, files });
const log = (entry) => entry.event === 'reply' && console.error(`  ${JSON.stringify(entry.content ?? entry.why)}`);
const engine = new Engine(request, repo, tools, log);
try {
  const deadline = new Deadline(3_600_000);
  await scan(tools, files, request.progress);
  const { proposer, team } = engine;
  const open = proposer
    .openFindings(files)
    .filter(
      ({ ruleId, suggestions }) =>
        suggestions.length === 0 && !namesRule(tools.workspace.settings.flagOnlyRules, ruleId),
    );
  const groups = groupsToLearn(tools.workspace, open).filter(({ findings }) => findings.length >= SMALLEST_GROUP);
  const { model } = (await engine.models.get('strong', deadline)) ?? (await engine.models.get('fast', deadline));
  for (const group of groups.slice(0, Number(most))) {
    console.log(`\n## ${group.findings.length} of ${group.ruleId}: ${group.message.slice(0, 160)}`);
    const answer = await askForExample({ model, proposer, team, audit: log, deadline }, group);
    proposer.replacements = 'kind' in answer ? [] : [answer];
    const { tried } = 'kind' in answer ? { tried: [] } : await tryProposals(proposer, group.findings, deadline);
    console.log(tried.map(describeProposal).join('\n') || `None: ${answer.detail ?? 'no site passed'}`);
  }
} finally {
  await engine.close();
  await tools.close();
}
