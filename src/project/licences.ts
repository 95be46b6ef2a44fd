import path from 'node:path';
import picomatch from 'picomatch';
import parseExpression from 'spdx-expression-parse';
import { foldersAbove } from '../system/files.js';
import { parseJson } from '../system/json.js';
import { readJson, type Manifest } from './project.js';

/** A licence that a file names or brings in, whose it is, and where in the file. */
interface Licensed {
  licence: unknown;
  owner: string;
  at: number;
}

function licencesIn(root: string, file: string, text: string): Licensed[] {
  const name = path.basename(file);
  if (name === 'package.json') {
    const manifest = (parseJson(text) ?? {}) as Manifest;
    const installed = (dependency: string): Manifest | undefined =>
      foldersAbove(file)
        .map((folder) => readJson<Manifest>(root, folder, 'node_modules', dependency, 'package.json'))
        .find(Boolean);
    const dependencies = Object.keys({
      ...manifest.dependencies,
      ...manifest.devDependencies,
      ...manifest.optionalDependencies,
    });
    return [
      { licence: manifest.license, owner: 'this package', at: text.indexOf('"license"') },
      ...dependencies
        .filter((owner) => !owner.includes('..'))
        .map((owner) => ({ licence: installed(owner)?.license, owner, at: text.indexOf(`"${owner}"`) })),
    ];
  }
  if (name === 'package-lock.json') {
    const { packages = {} } = (parseJson(text) ?? {}) as { packages?: Record<string, Manifest | null> };
    return Object.entries(packages)
      .filter(([place]) => place)
      .map(([place, locked]) => ({
        licence: locked?.license,
        owner: place.split('node_modules/').at(-1)!,
        at: text.indexOf(`"${place}"`),
      }));
  }
  return [...text.matchAll(/(?:SPDX-License-Identifier:|@license)[ \t]+([\w.+() -]*[\w+)])/g)].map((match) => ({
    licence: match[1],
    owner: 'this file',
    at: match.index,
  }));
}

/** A choice of licences is disallowed only if every choice is. */
function isDisallowed(expression: string, matches: (id: string) => boolean): boolean {
  const holds = (node: parseExpression.Info): boolean => {
    if ('license' in node) return matches(node.license) || matches(node.license.replace(/-(only|or-later)$/, ''));
    return node.conjunction === 'or' ? holds(node.left) && holds(node.right) : holds(node.left) || holds(node.right);
  };
  try {
    return holds(parseExpression(expression));
  } catch {
    return matches(expression);
  }
}

export function disallowedLicences(
  root: string,
  file: string,
  text: string,
  disallowed: string[],
): { what: string; at: number }[] {
  if (disallowed.length === 0) return [];
  const matches = picomatch(disallowed, { nocase: true });
  return licencesIn(root, file, text).flatMap(({ licence, owner, at }) => {
    const expression = typeof licence === 'string' ? licence : (licence as { type?: string } | undefined)?.type;
    return expression && isDisallowed(expression, (id) => matches(id))
      ? { what: `${expression}, of ${owner}`, at: Math.max(at, 0) }
      : [];
  });
}
