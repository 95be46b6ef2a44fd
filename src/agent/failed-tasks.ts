import path from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import type { Layer } from '../config/schema.js';
import { settingsFor, type Role } from '../model/find-model.js';
import type { Refusal } from '../result/reasons.js';
import { writeWhole } from '../system/files.js';
import { shortHash } from '../system/hash.js';
import { readStored } from '../system/stored.js';

const MAX_KEPT = 5000;
const Failure = z.looseObject({ kind: z.string(), reason: z.string(), detail: z.string() });
const Stored = z.object({ version: z.literal([1, 2]), failures: z.array(z.tuple([z.string(), Failure])) });
/** Version 1 also stored what the set-up had caused. */
const OF_THE_SET_UP = /^No usable reply: .*(cut off|was empty|context (length|size|window))/i;

/** `settings` is a hash of those under which the model failed. A failure of version 1 gets those of the night that first meets it. */
type Kept = Refusal & { settings?: string };

/** What a model failed on, so that no later night pays for the same failure. A key covers the function's text and the model. */
export class FailedTasks {
  private readonly failures: Map<string, Kept>;

  private readonly file: string;

  constructor(
    home: Home,
    cloneRoot: string,
    private readonly settings: Layer = {},
  ) {
    this.file = path.join(home.cache, `failed-${path.basename(cloneRoot)}.json`);
    const stored = readStored(this.file, Stored);
    const failures = stored?.failures.filter(([, { detail }]) => stored.version > 1 || !OF_THE_SET_UP.test(detail));
    this.failures = new Map(failures as [string, Kept][] | undefined);
  }

  /** Where this model runs, what it is given, and what the judge accepts from it. */
  private settingsOf(role: Role): string {
    const { model = {}, mcpServers, rules, trustedRules, complexityThreshold, policy, checks } = this.settings;
    const { baseUrl, file } = settingsFor(role, model) ?? {};
    return shortHash([baseUrl, file, mcpServers, rules, trustedRules, complexityThreshold, policy, checks], 12);
  }

  get(key: string, role: Role = 'fast'): Refusal | undefined {
    const kept = this.failures.get(key);
    if (!kept) return undefined;
    const { settings, ...refusal } = kept;
    if (settings === undefined) this.keep(key, refusal, role);
    return settings === undefined || settings === this.settingsOf(role) ? refusal : undefined;
  }

  keep(key: string, refusal: Refusal, role: Role = 'fast'): void {
    this.failures.delete(key);
    this.failures.set(key, { ...refusal, settings: this.settingsOf(role) });
    writeWhole(this.file, JSON.stringify({ version: 2, failures: [...this.failures].slice(-MAX_KEPT) }));
  }
}
