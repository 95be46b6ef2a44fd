import picomatch from 'picomatch';
import { z } from 'zod';
import { ForgeError, type Api } from './api.js';

const Pattern = z.object({
  operator: z.enum(['starts_with', 'ends_with', 'contains', 'regex']),
  pattern: z.string(),
  negate: z.boolean().optional(),
});

export interface PatternRule extends z.infer<typeof Pattern> {
  on: 'message' | 'email' | 'branch';
}

/** What a forge demands of a branch, from all its kinds of rule together. */
export interface BranchRules {
  signatures: boolean;
  linearHistory: boolean;
  approvals: number;
  checks: string[];
  /** Nobody may change the branch, by a push or by a merge, but those who are exempt. */
  isLocked: boolean;
  refusesPush: boolean;
  refusesForcePush: boolean;
  patterns: PatternRule[];
  /** It has rules that the token may not read. */
  hasHiddenRules: boolean;
}

interface Where {
  owner: string;
  repo: string;
  branch: string;
}

const REPO = 'GET /repos/{owner}/{repo}';
const PATTERNS: Record<string, PatternRule['on']> = {
  commit_message_pattern: 'message',
  commit_author_email_pattern: 'email',
  committer_email_pattern: 'email',
  branch_name_pattern: 'branch',
};

const Rule = z.object({
  type: z.string(),
  parameters: z
    .looseObject({
      required_approving_review_count: z.number().optional(),
      required_status_checks: z.array(z.object({ context: z.string() })).optional(),
    })
    .optional(),
});
const Switch = z.object({ enabled: z.boolean().optional() }).nullish();
const Contexts = z.object({ contexts: z.array(z.string()).optional() }).nullish();
const Branch = z.object({
  protected: z.boolean(),
  protection: z.object({ enabled: z.boolean().optional(), required_status_checks: Contexts }).nullish(),
});
const Protection = z.object({
  required_signatures: Switch,
  required_linear_history: Switch,
  allow_force_pushes: Switch,
  lock_branch: Switch,
  required_pull_request_reviews: z.object({ required_approving_review_count: z.number().optional() }).nullish(),
});
const GiteaDemands = z.object({
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: z.array(z.string()).nullish(),
});
const GiteaBranch = GiteaDemands.extend({ protected: z.boolean(), user_can_push: z.boolean() });
const GiteaProtection = GiteaDemands.extend({
  rule_name: z.string(),
  enable_push: z.boolean(),
  enable_force_push: z.boolean().optional(),
  require_signed_commits: z.boolean(),
});

/** For a branch that is not there yet, a route that needs an admin, and a plan or a server that has no such rules. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof ForgeError && error.code !== 'network' && [403, 404].includes(error.status)) return undefined;
  throw error;
}

/** Rulesets, which anyone may read, and classic branch protection, which only an admin may. */
export async function readGitHubRules(api: Api, where: Where): Promise<BranchRules> {
  const [rules = [], branch] = await Promise.all([
    api.list(`${REPO}/rules/branches/{branch}`, { ...where }, z.array(Rule)).catch(unlessRefused),
    api.request(`${REPO}/branches/{branch}`, { ...where }, Branch).then(({ data }) => data, unlessRefused),
  ]);
  const isClassic = Boolean(branch?.protected && branch.protection?.enabled !== false);
  const classic = isClassic
    ? await api
        .request(`${REPO}/branches/{branch}/protection`, { ...where }, Protection)
        .then(({ data }) => data, unlessRefused)
    : undefined;
  const has = (...types: string[]): boolean => rules.some(({ type }) => types.includes(type));
  const reviews = [classic?.required_pull_request_reviews, ...rules.map(({ parameters }) => parameters)];
  const isLocked = has('update') || Boolean(classic?.lock_branch?.enabled);
  return {
    signatures: has('required_signatures') || Boolean(classic?.required_signatures?.enabled),
    linearHistory: has('required_linear_history') || Boolean(classic?.required_linear_history?.enabled),
    approvals: Math.max(...reviews.map((review) => review?.required_approving_review_count ?? 0)),
    checks: [
      ...rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []).map(({ context }) => context),
      ...(branch?.protection?.required_status_checks?.contexts ?? []),
    ],
    isLocked,
    refusesPush:
      isLocked ||
      has('pull_request', 'required_status_checks') ||
      (!branch && has('creation')) ||
      Boolean(classic?.required_pull_request_reviews),
    refusesForcePush: has('non_fast_forward') || Boolean(classic && !classic.allow_force_pushes?.enabled),
    patterns: rules.flatMap(({ type, parameters }) => {
      const [on, pattern] = [PATTERNS[type], Pattern.safeParse(parameters).data];
      return on && pattern ? { ...pattern, on } : [];
    }),
    hasHiddenRules: isClassic && !classic,
  };
}

/** Only an admin may list the rules. Of those that match a branch, the first in the list counts. */
export async function readGiteaRules(api: Api, where: Where): Promise<BranchRules> {
  const { owner, repo } = where;
  const [all, branch] = await Promise.all([
    api
      .request(`${REPO}/branch_protections`, { owner, repo }, z.array(GiteaProtection))
      .then(({ data }) => data, unlessRefused),
    api.request(`${REPO}/branches/{branch}`, { ...where }, GiteaBranch).then(({ data }) => data, unlessRefused),
  ]);
  const rule = all?.find(({ rule_name }) => picomatch.isMatch(where.branch, rule_name, { dot: true }));
  const demands = rule ?? branch;
  return {
    signatures: rule?.require_signed_commits ?? false,
    linearHistory: false,
    approvals: demands?.required_approvals ?? 0,
    checks: (demands?.enable_status_check && demands.status_check_contexts) || [],
    isLocked: false,
    refusesPush: branch?.protected ? !branch.user_can_push : rule?.enable_push === false,
    refusesForcePush: rule !== undefined && !rule.enable_force_push,
    patterns: [],
    hasHiddenRules: !all && Boolean(branch?.protected),
  };
}
