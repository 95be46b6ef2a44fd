import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Home } from '../config/home.js';
import { fenced } from '../mcp/tool.js';
import { readIfThere, writeWhole } from '../system/files.js';

/** What the transcripts show of an entry of the audit log. */
interface Entry {
  event: string;
  function?: string;
  format?: string;
  tools?: string[];
  messages?: { role: string; content?: string }[];
  content?: string;
  calls?: object[];
  why?: string;
  caller?: string;
  tool?: string;
  outcome?: string;
  detail?: string;
}

function show(entry: Entry): string[] {
  const { event, messages = [], calls = [], content, why, tools, tool, caller, outcome, detail } = entry;
  if (event === 'prompt') {
    const isFirst = messages[0]?.role === 'system';
    const said = messages.filter(({ role }) => role !== 'assistant');
    return [
      ...(isFirst ? [`## ${entry.function} (${entry.format})`] : []),
      ...(tools ? [`Tools offered: ${tools.join(', ')}`] : []),
      ...said.map((message) => `${message.role}:\n${fenced(message.content ?? '')}`),
    ];
  }
  if (event === 'reply')
    return [
      `model:\n${fenced([content, why, ...calls.map((call) => JSON.stringify(call))].filter(Boolean).join('\n'))}`,
    ];
  const isWorthShowing = event === 'tool' && (caller === 'model' || outcome !== 'answered');
  return isWorthShowing ? [`**${tool}**, called by the ${caller}: ${outcome}. ${detail ?? ''}`.trim()] : [];
}

/** Copies the audit log out of the throwaway home, and writes it out for reading. Returns the path of that text. */
export function keepTranscripts(scratch: Home, real: Home): string {
  const folder = path.join(real.logs, 'eval', new Date().toISOString().replace(/[:.]/g, '-'));
  const audit = (
    existsSync(scratch.reports) ? readdirSync(scratch.reports, { recursive: true, encoding: 'utf8' }) : []
  ).find((name) => name.endsWith('audit.jsonl'));
  const log = (audit && readIfThere(path.join(scratch.reports, audit))) ?? '';
  const entries = log.split('\n').flatMap((line) => (line ? (JSON.parse(line) as Entry) : []));
  const file = path.join(folder, 'transcripts.md');
  writeWhole(path.join(folder, 'audit.jsonl'), log);
  writeWhole(file, `${entries.flatMap(show).join('\n\n')}\n`);
  return file;
}
