import { existsSync } from 'node:fs';
import path from 'node:path';
import gte from 'semver/functions/gte.js';
import minVersion from 'semver/ranges/min-version.js';
import validRange from 'semver/ranges/valid.js';
import { foldersAbove } from '../system/files.js';
import { readJson, type Manifest } from './project.js';

/** The edition of JavaScript that a file can count on, and what says so. */
export interface OldestRuntime {
  year: number;
  why: string;
  /** Whether the code runs as it is written. For browsers, a build rewrites new syntax. */
  limitsSyntax: boolean;
}

/** The first Node that has all of each edition. `node:` before a module's name came with that of 2021. */
const NODE_VERSIONS: [version: string, year: number][] = [
  ['24.0.0', 2025],
  ['22.0.0', 2024],
  ['20.0.0', 2023],
  ['16.11.0', 2022],
  ['16.0.0', 2021],
  ['14.0.0', 2020],
  ['12.0.0', 2019],
  ['10.0.0', 2018],
  ['8.0.0', 2017],
];
const UNSTATED: OldestRuntime = {
  year: 2022,
  why: 'no package.json says which Node the code needs',
  limitsSyntax: false,
};

/** By the nearest package that says which Node or which browsers it supports. */
export function oldestRuntimeOf(root: string, file: string): OldestRuntime {
  for (const folder of foldersAbove(file)) {
    const { engines, browserslist } =
      readJson<Manifest & { browserslist?: unknown }>(root, folder, 'package.json') ?? {};
    if (browserslist ?? existsSync(path.join(root, folder, '.browserslistrc')))
      return { year: 2017, why: 'the package lists the browsers that it supports', limitsSyntax: false };
    const oldest = typeof engines?.node === 'string' && validRange(engines.node) && minVersion(engines.node);
    if (oldest)
      return {
        year: NODE_VERSIONS.find(([version]) => gte(oldest, version))?.[1] ?? 2015,
        why: `package.json allows Node ${oldest.version}`,
        limitsSyntax: true,
      };
  }
  return UNSTATED;
}
