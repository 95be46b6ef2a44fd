import { Cron } from 'croner';
import { z } from 'zod';
import { problemWith } from '../syntax/patterns.js';

const names = z.array(z.string().min(1));
const httpUrl = z
  .url({ protocol: /^https?$/, error: 'Expected a URL that starts with http:// or https://' })
  .transform((url) => url.replace(/\/+$/, ''));
const severity = z.literal(['off', 'warn', 'error', 0, 1, 2]);
const rule = z.union([severity, z.tuple([severity], z.unknown())], {
  error: 'Expected "off", "warn", "error", or one of them followed by options in an array',
});
/** Null lifts a limit. */
const limit = z
  .number()
  .nonnegative()
  .nullable()
  .transform((value) => value ?? Infinity);

function isSchedule(expression: string): boolean {
  try {
    return !expression.includes(':') && new Cron(expression).nextRun() !== null;
  } catch {
    return false;
  }
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

const text = z.string().min(1);
const served = { baseUrl: httpUrl, name: text, apiKeyEnv: text };
const chatModel = { ...served, mode: z.enum(['auto', 'tools', 'rewrite']) };

export const McpServerEntry = z
  .strictObject({
    command: text,
    args: z.array(z.string()),
    env: z.record(z.string(), z.string()),
    url: z.url({ protocol: /^https?$/ }),
    tokenEnv: text,
    version: text,
    tools: names,
  })
  .partial()
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), 'Expected either "command" or "url"');

export const ReplacementEntry = z.strictObject({
  rule: text,
  pattern: text.optional(),
  text: text.optional(),
  rewrite: z.string(),
  import: text.optional(),
});

export const SECTIONS = {
  limits: z
    .strictObject({ changedLinesPerNight: limit, changedLinesPerDraft: limit, minutes: limit, minutesPerCheck: limit })
    .partial(),
  commit: z
    .strictObject({
      subject: z
        .string()
        .regex(
          /^[^{}\r\n]*\{summary\}[^{}\r\n]*$/,
          'Expected one line with {summary} in it and no other braces, such as "chore(lint): {summary}"',
        ),
      sign: z.boolean(),
      signOff: z.boolean(),
    })
    .partial(),
  pullRequest: z.strictObject({ labels: names, reviewers: names, assignees: names }).partial(),
  forge: z
    .strictObject({
      kind: z.enum(['github', 'gitea']),
      apiUrl: httpUrl,
      repo: z.string().regex(/^[^/\s]+\/[^/\s]+$/, 'Expected "owner/name"'),
    })
    .partial(),
  model: z
    .strictObject({
      ...chatModel,
      file: text,
      searchUrls: z.array(httpUrl),
      strong: z
        .strictObject({ ...chatModel, file: text })
        .partial()
        .refine(({ baseUrl, name, file }) => baseUrl ?? name ?? file, 'Expected "name", "baseUrl" or "file"'),
      cloud: z.strictObject(chatModel).partial({ apiKeyEnv: true, mode: true }),
      embedding: z.strictObject(served).partial({ baseUrl: true, apiKeyEnv: true }),
    })
    .partial(),
  policy: z
    .strictObject({
      bannedPatterns: z.array(text.refine(isPattern, 'Expected a regular expression')),
      disallowedLicenses: names,
    })
    .partial(),
  review: z.strictObject({ port: z.int().min(1).max(65_535), secretEnv: text, runForks: z.boolean() }).partial(),
};

/** What is fixed and checked. Only these keys are taken from a repo's own config file. */
export const RepoFile = z
  .strictObject({
    $schema: z.string(),
    scope: z.enum(['changed', 'all', 'backlog']),
    include: names,
    exclude: names,
    complexityThreshold: z.int().min(1),
    moduleLevel: z.literal([false, true, 'types-and-imports'], 'Expected false, true or "types-and-imports"'),
    complexFunctions: z.enum(['keep', 'types', 'accepted']),
    accept: z.union([text, names], 'Expected "all", or a list of rules and ids of proposals'),
    replacements: z.array(
      ReplacementEntry.superRefine((entry, context) => {
        const problem = problemWith(entry);
        if (problem) context.addIssue(problem);
      }),
    ),
    rules: z.record(z.string(), rule),
    trustedRules: names,
    flagOnlyRules: names,
    checks: names,
    limits: SECTIONS.limits,
    policy: SECTIONS.policy,
    commit: SECTIONS.commit,
    pullRequest: SECTIONS.pullRequest,
    roots: names,
  })
  .partial();

const OwnerKeys = RepoFile.extend({
  baseBranch: z.string().min(1),
  tokenEnv: z.string().min(1),
  sandbox: z.enum(['auto', 'required', 'off']),
  checksWithNetwork: names,
  notify: z.string().min(1),
  forge: SECTIONS.forge,
  model: SECTIONS.model,
  review: SECTIONS.review,
  mcpServers: z.record(z.string().regex(/^[\w-]+$/), McpServerEntry),
}).partial();

export const RepoEntry = OwnerKeys.extend({ path: z.string().min(1) });

export const OwnerFile = OwnerKeys.extend({
  repos: z.array(z.preprocess((entry) => (typeof entry === 'string' ? { path: entry } : entry), RepoEntry)),
  schedule: z.string().refine(isSchedule, 'Expected a cron expression such as "0 2 * * *"'),
}).partial();

export type Layer = z.infer<typeof OwnerFile>;
export type Rules = NonNullable<Layer['rules']>;
export type ForgeSettings = NonNullable<Layer['forge']>;
export type CommitSettings = NonNullable<Layer['commit']>;
export type PullRequestSettings = NonNullable<Layer['pullRequest']>;
export type ModelSettings = NonNullable<Layer['model']>;
export type Limits = Required<NonNullable<Layer['limits']>>;

export type Policy = NonNullable<Layer['policy']>;
export type McpServerSettings = z.infer<typeof McpServerEntry>;
