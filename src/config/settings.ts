import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../system/errors.js';
import { foldersAbove, readIfThere } from '../system/files.js';
import { registerSecret } from '../system/secrets.js';
import { readDotenv } from './dotenv.js';
import { expandPath, findHome, type Home } from './home.js';
import { checkConfig, parseJsonc } from './parse-config.js';
import { McpServerEntry, OwnerFile, RepoFile, type Layer, type Limits } from './schema.js';

export const REPO_FILE = 'nightmend.config.json';

const OWN_SECRETS = ['WEBHOOK_SECRET', 'NIGHTMEND_MCP_TOKEN', 'MCP_ENDPOINT_TOKEN'];

const DEFAULTS = {
  schedule: '0 2 * * *',
  scope: 'changed' as NonNullable<Layer['scope']>,
  complexityThreshold: 10,
  moduleLevel: 'types-and-imports' as NonNullable<Layer['moduleLevel']>,
  complexFunctions: 'keep' as NonNullable<Layer['complexFunctions']>,
  tokenEnv: 'GITHUB_TOKEN',
  checksWithNetwork: [] as string[],
  sandbox: 'auto' as 'auto' | 'required' | 'off',
  trustedRules: [] as string[],
};
const DEFAULT_LIMITS: Limits = {
  changedLinesPerNight: 200,
  changedLinesPerDraft: 600,
  minutes: 180,
  minutesPerCheck: 15,
};

const MERGED = ['rules', 'forge', 'model', 'policy', 'commit', 'pullRequest', 'review', 'mcpServers'] as const;
type Merged = (typeof MERGED)[number];

export type Settings = Layer &
  typeof DEFAULTS &
  Required<Pick<Layer, Merged>> & {
    limits: Limits;
    /** The `roots` of each layer that has them. A path must lie within all, so that a repo cannot widen the owner's. */
    allRoots: string[][];
  };

/** Everything that the owner set. The repo's own file goes between the two layers. */
export interface OwnerConfig {
  home: Home;
  env: NodeJS.ProcessEnv;
  /** The part of `env` that a scheduled run has too. */
  dotenv: Record<string, string>;
  warnings: string[];
  homeFile: Layer;
  givenFile: Layer;
}

function readOwnerFile(file: string): Layer | undefined {
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  const layer = checkConfig(OwnerFile, parseJsonc(text, file), file);
  for (const repo of layer.repos ?? []) repo.path = expandPath(repo.path, path.dirname(file));
  for (const { model } of [layer, ...(layer.repos ?? [])])
    for (const each of [model, model?.strong]) if (each?.file) each.file = expandPath(each.file, path.dirname(file));
  return layer;
}

export function loadOwnerConfig(processEnv: NodeJS.ProcessEnv, configFile?: string): OwnerConfig {
  const home = findHome(processEnv);
  const homeFile = readOwnerFile(path.join(home.config, 'config.json')) ?? {};
  const givenFile = configFile === undefined ? {} : readOwnerFile(path.resolve(configFile));
  if (!givenFile)
    throw new UsageError('no-config', `${configFile} does not exist.`, 'Give --config the path of a JSON file.');

  const layers = [DEFAULTS as Layer, homeFile, givenFile, ...(homeFile.repos ?? []), ...(givenFile.repos ?? [])];
  const named = layers.flatMap(({ tokenEnv, model, review, mcpServers = {} }) => [
    tokenEnv,
    review?.secretEnv,
    ...[model, model?.strong, model?.cloud, model?.embedding].map((each) => each?.apiKeyEnv),
    ...Object.values(mcpServers).map((server) => server.tokenEnv),
  ]);
  const secretNames = [...named, ...OWN_SECRETS].filter((name) => name !== undefined);
  const { values: dotenv, warnings } = readDotenv(path.join(home.config, '.env'), secretNames);
  const env = { ...dotenv, ...Object.fromEntries(Object.entries(processEnv).filter(([, value]) => value)) };
  for (const name of secretNames) for (const value of [env[name], dotenv[name]]) registerSecret(value?.trim());
  return { home, env, dotenv, warnings, homeFile, givenFile };
}

/** Anyone who can push may write this file, so keys that say where things are sent are dropped. */
export function parseRepoFile(text: string, origin: string): { layer: Layer; ignored: string[] } {
  const value = parseJsonc(text, origin);
  const ignored = Object.keys(value as object).filter((key) => key in OwnerFile.shape && !(key in RepoFile.shape));
  for (const key of ignored) delete (value as Record<string, unknown>)[key];
  return { layer: checkConfig(RepoFile, value, origin), ignored };
}

function fromEnvironment({ BASE_BRANCH, COMPLEXITY_THRESHOLD, MCP_ENDPOINT }: NodeJS.ProcessEnv): Layer {
  const layer: Layer = BASE_BRANCH ? { baseBranch: BASE_BRANCH.trim() } : {};
  if (MCP_ENDPOINT) {
    const endpoint = McpServerEntry.safeParse({ url: MCP_ENDPOINT.trim(), tokenEnv: 'MCP_ENDPOINT_TOKEN' }).data;
    if (!endpoint)
      throw new UsageError(
        'bad-config',
        'MCP_ENDPOINT is not a URL.',
        'Set it to an address such as http://127.0.0.1:3000/mcp, or unset it.',
      );
    layer.mcpServers = { endpoint };
  }
  if (!COMPLEXITY_THRESHOLD) return layer;
  if (!/^\s*[1-9]\d*\s*$/.test(COMPLEXITY_THRESHOLD)) {
    throw new UsageError(
      'bad-config',
      `COMPLEXITY_THRESHOLD is "${COMPLEXITY_THRESHOLD}".`,
      'Set it to a whole number such as 10, or unset it.',
    );
  }
  return { ...layer, complexityThreshold: Number(COMPLEXITY_THRESHOLD) };
}

export function isSameFolder(a: string, b: string): boolean {
  return a === b || (existsSync(a) && existsSync(b) && realpathSync.native(a) === realpathSync.native(b));
}

/** A folder of a checkout. */
interface Place {
  root: string;
  dir: string;
}

/** Where the repo's own file may be, from the repo's root, nearest first. */
export function repoFilePlaces({ root, dir }: Place): string[] {
  return foldersAbove(path.join(path.relative(root, dir), REPO_FILE)).map((folder) =>
    path.posix.join(folder, REPO_FILE),
  );
}

function withEntryFor(file: Layer, folders: string[]): Layer[] {
  const entries = folders.flatMap((folder) => (file.repos ?? []).filter((repo) => isSameFolder(repo.path, folder)));
  return [file, ...entries.slice(0, 1)];
}

export function resolveSettings(owner: OwnerConfig, place: Place | string = '', repoFile: Layer = {}): Settings {
  const folders = typeof place === 'string' ? [place] : [place.dir, place.root];
  const layers = [
    ...withEntryFor(owner.homeFile, folders),
    repoFile,
    ...withEntryFor(owner.givenFile, folders),
    fromEnvironment(owner.env),
  ];
  const merged = <Key extends Merged | 'limits'>(key: Key): NonNullable<Layer[Key]> =>
    Object.assign({}, ...layers.map((layer) => layer[key]));
  return {
    ...DEFAULTS,
    ...Object.assign({}, ...layers),
    ...Object.fromEntries(MERGED.map((key) => [key, merged(key)])),
    allRoots: layers.flatMap(({ roots }) => (roots ? [roots] : [])),
    limits: { ...DEFAULT_LIMITS, ...merged('limits') },
  };
}
