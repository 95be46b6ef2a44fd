import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PROJECT } from './support/git.js';

const SOURCE = path.join(PROJECT, 'src');
const importsOf = (file) =>
  ts
    .preProcessFile(fs.readFileSync(path.join(SOURCE, file), 'utf8').replace(/^import type [^;]*;/gm, ''))
    .importedFiles.filter(({ fileName }) => /^\..*\.js$/.test(fileName))
    .map(({ fileName }) => path.join(path.dirname(file), fileName.replace(/\.js$/, '.ts')));

test('no source files load each other in a cycle', () => {
  const [visited, cycles] = [new Set(), []];
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of importsOf(file)) visit(next, [...trail, file]);
  };
  for (const file of fs.readdirSync(SOURCE, { recursive: true })) if (file.endsWith('.ts')) visit(file, []);
  expect(visited.size).toBeGreaterThan(100);
  expect(cycles).toEqual([]);
});
