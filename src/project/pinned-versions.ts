import path from 'node:path';
import minVersion from 'semver/ranges/min-version.js';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { readIfThere } from '../system/files.js';
import { readJson, type Manifest } from './project.js';

/** The versions of a program that a repo asks for. */
export interface Pin {
  range: string;
  /** The file that says so, from the repo's root. */
  file: string;
}

const LTS_NAMES: Record<string, string> = {
  fermium: '14',
  gallium: '16',
  hydrogen: '18',
  iron: '20',
  jod: '22',
  krypton: '24',
};

function pinsIn(root: string, folder: string, name: string): [file: string, text: unknown][] {
  const firstMatch = (file: string, pattern: RegExp): [string, unknown] => [
    file,
    pattern.exec(readIfThere(path.join(root, folder, file)) ?? '')?.[1],
  ];
  const { volta, devEngines, engines } = readJson<Manifest>(root, folder, 'package.json') ?? {};
  const key = name === 'node' ? 'node(?:js)?' : name;
  const inToml = new RegExp(String.raw`^\s*"?${key}"?\s*=\s*(?:\[\s*|\{.*?version\s*=\s*)?["']([^"']+)`, 'm');
  return [
    ...(name === 'node' ? ['.nvmrc', '.node-version'] : []).map((file) => firstMatch(file, /^\s*([^\s#=]+)(?!\S)/m)),
    firstMatch('.tool-versions', new RegExp(String.raw`^\s*${key}[ \t]+([^\s#]+)`, 'm')),
    ...['mise.toml', '.mise.toml'].map((file) => firstMatch(file, inToml)),
    ['package.json', volta?.[name]],
    ['package.json', [devEngines?.runtime].flat().find((runtime) => runtime?.name === name)?.version],
    ['package.json', engines?.[name]],
  ];
}

/** The first folder that names a version decides. A moving name, such as `lts/*` or `latest`, names none. */
export function pinOf(root: string, folders: string[], name: string): Pin | undefined {
  for (const folder of folders)
    for (const [file, text] of pinsIn(root, folder, name)) {
      if (typeof text !== 'string') continue;
      const range = LTS_NAMES[text.toLowerCase().replace(/^lts[/-]/, '')] ?? text;
      if ((validRange(range) ?? '*') !== '*') return { range, file: path.posix.join(folder, file) };
    }
  return undefined;
}

/** The first that fits the range, or else the first of the major version that the range begins with. */
export function bestFit<Found extends { version: string }>(candidates: Found[], range: string): Found | undefined {
  const fitting = (wanted: string): Found | undefined => candidates.find(({ version }) => satisfies(version, wanted));
  const lowest = minVersion(range);
  return fitting(range) ?? (lowest ? fitting(String(lowest.major)) : undefined);
}
