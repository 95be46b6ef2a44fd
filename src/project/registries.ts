import os from 'node:os';
import path from 'node:path';
import { readIfThere, writeWhole } from '../system/files.js';
import { environmentWithoutSecrets } from '../system/secrets.js';
import { parseYaml } from './project.js';

const RC_FILES = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml'];
const YARN_SETTINGS = ['npmRegistryServer', 'httpProxy', 'httpsProxy', 'enableStrictSsl', 'unsafeHttpWhitelist'];

type YarnSettings = Record<string, unknown> & { npmScopes?: Record<string, Record<string, unknown> | null> };

/**
 * Yarn refuses every command while an rc file names a variable that is not set, such as a token that we withhold.
 * An empty value satisfies it, and sends no wrong token to the registry.
 */
export function emptyRcVariables(root: string, folders: string[]): Record<string, string> {
  const given = environmentWithoutSecrets();
  const texts = folders.flatMap((folder) => RC_FILES.map((file) => readIfThere(path.join(root, folder, file)) ?? ''));
  const names = [...texts.join('\n').matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name!);
  return Object.fromEntries(names.filter((name) => !(name in given)).map((name) => [name, '']));
}

function ownersFile(name: string): string {
  return readIfThere(path.join(os.homedir(), name)) ?? '';
}

/** A URL with `@` holds a password, and a variable may. */
function isPublic(value: unknown): boolean {
  return value !== undefined && !/@|\$\{/.test(JSON.stringify(value));
}

/** The owner's settings in a file like .npmrc that say where packages come from. */
function sourcesIn(file: string): [key: string, value: string][] {
  const lines = ownersFile(file).matchAll(/^\s*"?([@\w.:-]*(?:registry|proxy|strict-ssl|cafile))"?[ \t=]+(.*?)\s*$/gm);
  return [...lines].flatMap(([, key, value]) => (isPublic(value) ? [[key!, value!.replace(/^"(.*)"$/, '$1')]] : []));
}

function ownersYarnSettings(): YarnSettings {
  const text = ownersFile('.yarnrc.yml');
  try {
    return (text && (parseYaml(text) as YarnSettings | null)) || {};
  } catch {
    // Yarn tells its owner, and other package managers do not care.
    return {};
  }
}

export function ownersRegistry(): string | undefined {
  return Object.fromEntries(sourcesIn('.npmrc')).registry?.replace(/\/$/, '');
}

/** The certificates that the owner's package managers trust, beyond the system's. */
export function ownersCaFile(): string | undefined {
  const yarn = ownersYarnSettings();
  const { cafile } = Object.fromEntries([...sourcesIn('.yarnrc'), ...sourcesIn('.npmrc')]);
  const file = cafile ?? yarn.httpsCaFilePath ?? yarn.caFilePath;
  return typeof file === 'string' ? path.resolve(os.homedir(), file.replace(/^~\//, '')) : undefined;
}

/** Writes rc files with the owner's registries, proxies and certificates, and none of the credentials. */
export function writeRcFiles(home: string): void {
  const caFile = ownersCaFile();
  const settingsIn = (file: string): [string, string][] =>
    sourcesIn(file).map(([key, value]) => [key, key === 'cafile' ? caFile! : value]);
  const npmrc = settingsIn('.npmrc').map(([key, value]) => `${key}=${value}\n`);
  const yarnrc = settingsIn('.yarnrc').map(
    ([key, value]) => `"${key}" ${/^(true|false)$/.test(value) ? value : JSON.stringify(value)}\n`,
  );
  const yarn = ownersYarnSettings();
  const publicPart = (settings: Record<string, unknown> | null): object =>
    Object.fromEntries(YARN_SETTINGS.flatMap((key) => (isPublic(settings?.[key]) ? [[key, settings![key]]] : [])));
  const scopes = Object.entries(yarn.npmScopes ?? {}).map(([scope, settings]) => [scope, publicPart(settings)]);
  // The setting's name differs between Yarn 3 and 4, so the owner's is kept.
  const certificates = ['httpsCaFilePath', 'caFilePath'].filter((key) => yarn[key]).map((key) => [key, caFile]);
  writeWhole(path.join(home, '.npmrc'), npmrc.join(''));
  writeWhole(path.join(home, '.yarnrc'), yarnrc.join(''));
  writeWhole(
    path.join(home, '.yarnrc.yml'),
    JSON.stringify({ ...publicPart(yarn), ...Object.fromEntries(certificates), npmScopes: Object.fromEntries(scopes) }),
  );
}
