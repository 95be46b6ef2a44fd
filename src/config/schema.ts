import { Cron } from 'croner';
import { z } from 'zod';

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

/** By the library that PM2 reads it with. */
function isSchedule(expression: string): boolean {
  try {
    return !expression.includes(':') && new Cron(expression).nextRun() !== null;
  } catch {
    return false;
  }
}

export const SECTIONS = {
  limits: z
    .strictObject({ changedLinesPerNight: limit, changedLinesPerDraft: limit, minutes: limit, minutesPerCheck: limit })
    .partial(),
  forge: z
    .strictObject({
      kind: z.enum(['github', 'gitea']),
      apiUrl: httpUrl,
      repo: z.string().regex(/^[^/\s]+\/[^/\s]+$/, 'Expected "owner/name"'),
    })
    .partial(),
  model: z
    .strictObject({
      baseUrl: httpUrl,
      name: z.string().min(1),
      mode: z.enum(['auto', 'tools', 'rewrite']),
      file: z.string().min(1),
      apiKeyEnv: z.string().min(1),
      searchUrls: z.array(httpUrl),
    })
    .partial(),
};

/** What is fixed and checked. Only these keys are taken from a repo's own config file. */
export const RepoFile = z
  .strictObject({
    $schema: z.string(),
    scope: z.enum(['changed', 'all']),
    include: names,
    exclude: names,
    complexityThreshold: z.int().min(1),
    moduleLevel: z.boolean(),
    rules: z.record(z.string(), rule),
    trustedRules: names,
    flagOnlyRules: names,
    checks: names,
    limits: SECTIONS.limits,
  })
  .partial();

const OwnerKeys = RepoFile.extend({
  baseBranch: z.string().min(1),
  tokenEnv: z.string().min(1),
  sandbox: z.enum(['auto', 'required', 'off']),
  notify: z.string().min(1),
  forge: SECTIONS.forge,
  model: SECTIONS.model,
}).partial();

export const RepoEntry = OwnerKeys.extend({ path: z.string().min(1) });

export const OwnerFile = OwnerKeys.extend({
  repos: z.array(z.preprocess((entry) => (typeof entry === 'string' ? { path: entry } : entry), RepoEntry)),
  schedule: z.string().refine(isSchedule, 'Expected a cron expression such as "0 2 * * *"'),
}).partial();

export type Layer = z.infer<typeof OwnerFile>;
export type Rules = NonNullable<Layer['rules']>;
export type ForgeSettings = NonNullable<Layer['forge']>;
export type ModelSettings = NonNullable<Layer['model']>;
export type Limits = Required<NonNullable<Layer['limits']>>;
