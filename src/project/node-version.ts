import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import path from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import valid from 'semver/functions/valid.js';
import { unique } from '../system/lists.js';
import { ownFile } from '../system/own-package.js';
import { timeAllowed } from '../system/time-limit.js';
import { bestFit, pinOf } from './pinned-versions.js';
import { readJson, type Manifest } from './project.js';
import { programsOnPath } from './search-path.js';
import { managedVersions } from './version-managers.js';

export interface NodeVersion {
  version: string;
  program: string;
}

export const OWN_NODE: NodeVersion = { version: process.versions.node, program: process.execPath };

function nodesOnPath(): NodeVersion[] {
  return unique(programsOnPath('node').map((program) => realpathSync(program)))
    .filter((program) => program !== OWN_NODE.program)
    .flatMap((program) => {
      const options = { cwd: '/', env: {}, timeout: timeAllowed(10_000), encoding: 'utf8' } as const;
      const version = valid(spawnSync(program, ['--version'], options).stdout?.trim());
      return version ? { version, program } : [];
    });
}

/** The installed Node that the repo asks for. Nothing is downloaded: where none fits, ours runs and a note says so. */
export function chooseNode(root: string, folders: string[]): { node: NodeVersion; note?: string } {
  const pin = pinOf(root, folders, 'node');
  if (!pin || satisfies(OWN_NODE.version, pin.range)) return { node: OWN_NODE };
  const found = bestFit([OWN_NODE, ...nodesOnPath(), ...managedVersions('node')], pin.range);
  // Another release of the same major version serves for an exact pin. A range has its reason for leaving one out.
  if (found && (valid(pin.range) || satisfies(found.version, pin.range))) return { node: found };
  const node = found ?? OWN_NODE;
  return {
    node,
    note: `${pin.file} asks for Node ${pin.range}, which is not installed, so the repo's code ran under Node ${node.version}. Install that version with nvm, fnm, Volta, mise or asdf, or put it on PATH.`,
  };
}

/** For a process that loads nightmend's code beside the repo's, as ESLint's does. The repo's Node may be too old for that. */
export function nodeForOwnCode(node: NodeVersion): string {
  const supported = readJson<Manifest>(ownFile('package.json'))!.engines!.node!;
  return satisfies(node.version, supported) ? node.program : OWN_NODE.program;
}

/** What the sandbox must leave readable: the program, its npm and the headers that native modules are built with. */
export function foldersOfNode({ program }: NodeVersion): string[] {
  return ['..', '../../lib', '../../include'].map((folder) => path.resolve(program, folder));
}
