import { afterAll, expect, test } from 'vitest';
import { Compiler } from '../../src/compiler/compiler.js';
import { scratch, writeFiles } from '../support/git.js';
import { tsconfig } from '../support/typed-project.js';

const COLUMNS = Array.from({ length: 20 }, (_, index) => `column${index}: string;`).join(' ');
const FILES = {
  'tsconfig.json': tsconfig(),
  'db.ts': `export declare function row(): { id: string; name: string; email: string; ${COLUMNS} };
export interface CustomerInput { name: string; email: string }
export declare function useState<T>(first: T): [T, (next: T) => void];
export declare function keep(value: any): void;\n`,
  'generated/runtime.d.ts': 'export interface JsonValue { json: string }\n',
  'generated/client.d.ts': `import { JsonValue } from './runtime';
export declare namespace Client { export { JsonValue }; }
export declare function meta(): JsonValue;\n`,
  'state.ts': `import { row, useState } from './db';
export function OrdersPage() {
  const [selectedOrders, setOrders] = useState<any[]>([]);
  setOrders([row()]);
  return selectedOrders.map((order) => order.id + order.name);
}\n`,
  'payload.ts': `export function AddAccountDialog() {
  return { mutationFn: () => { const payload: any = { code: 'a' }; payload.owner = 1; return JSON.stringify(payload); } };
}\n`,
  'role.ts': `import { row, type CustomerInput } from './db';
const greet = (customer: any, _form?: CustomerInput) => customer.name;
greet(row());\n`,
  'handed-on.ts': `import { keep, row } from './db';
const open = (job: any) => { keep(job); return job.id + job.name; };
open(row());\n`,
  'namespace.ts': `import { Client, meta } from './generated/client';
export function make() { const entry: any = { id: 1, meta: meta() }; return entry.id; }\n`,
};

let compiler;
afterAll(() => compiler?.close());

test('the types that a model may choose from, and the names that the code suggests', async () => {
  const root = scratch();
  writeFiles(root, FILES);
  compiler = new Compiler({ root, files: Object.keys(FILES) });
  const files = ['state.ts', 'payload.ts', 'role.ts', 'handed-on.ts', 'namespace.ts'];
  const questions = files.map((file) => {
    const start = FILES[file].search(/\bany\b/);
    return { file, start, end: start + 3, question: 'explicit-any' };
  });
  const answers = await compiler.ask('choices', files[0], { texts: {}, questions, name: 'TChosen' });
  const offered = answers.map((choices) => choices.map(({ name, idea, members }) => [idea ?? name, ...members]));
  expect(Object.fromEntries(files.map((file, index) => [file, offered[index]]))).toEqual({
    'state.ts': [['Order', 'id: string', 'name: string']],
    'payload.ts': [['AddAccountPayload', 'code: string', 'owner?: number']],
    'role.ts': [],
    'handed-on.ts': [],
    'namespace.ts': [['Entry', 'id: number', 'meta: Client.JsonValue']],
  });
});
