import { spawn } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';
import { canonicalRule } from '../../result/rule-names.js';
import { lastLines } from '../../system/command.js';

interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Diagnostic {
  range: Range;
  /** 1 for an error. */
  severity: number;
  /** Such as `eslint(curly)`. Empty for a syntax error and for an unused disable comment. */
  code?: string;
  message: string;
}

interface CodeAction {
  title: string;
  edit?: { changes?: Record<string, { range: Range; newText: string }[]> };
}

export type TextEdits = { range: Range; newText: string }[];

const HINT = 4;

function isAfter(a: Position, b: Position): boolean {
  return (a.line - b.line || a.character - b.character) > 0;
}

/** `oxlint --lsp`, the one way to get oxlint's fixes without having it write them. It ends with this process's pipes. */
export class LanguageServer {
  private constructor(
    private readonly connection: MessageConnection,
    private readonly failure: Promise<never>,
  ) {}

  static async start(
    program: string,
    folder: string,
    env: NodeJS.ProcessEnv,
    options: object,
  ): Promise<LanguageServer> {
    const child = spawn(process.execPath, [program, '--lsp'], { cwd: folder, env });
    let errors = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => (errors += text));
    const connection = createMessageConnection(child.stdout, child.stdin);
    const failure = new Promise<never>((_, reject) => {
      child.on('close', () => reject(new Error(`its language server ended. ${lastLines(errors, 3)}`)));
      connection.onNotification('window/showMessage', ({ type, message }: { type: number; message: string }) => {
        if (type === 1) reject(new Error(message));
      });
    });
    failure.catch(() => undefined);
    connection.onRequest(() => null);
    connection.listen();
    const server = new LanguageServer(connection, failure);
    const uri = pathToFileURL(folder).href;
    await server.ask('initialize', {
      processId: null,
      rootUri: uri,
      workspaceFolders: [{ uri, name: 'repo' }],
      capabilities: { textDocument: { diagnostic: {} }, workspace: { diagnostics: { refreshSupport: true } } },
      initializationOptions: [{ workspaceUri: uri, options }],
    });
    await connection.sendNotification('initialized', {});
    return server;
  }

  private ask<Result>(method: string, parameters: object): Promise<Result> {
    return Promise.race([this.failure, this.connection.sendRequest<Result>(method, parameters)]);
  }

  /** The actions for a range come for every diagnostic that touches it, each one's followed by those that disable it. */
  private async editsFor(uri: string, diagnostic: Diagnostic, all: Diagnostic[]): Promise<TextEdits[]> {
    const { range, code = '' } = diagnostic;
    const actions = await this.ask<CodeAction[] | null>('textDocument/codeAction', {
      textDocument: { uri },
      range,
      context: { diagnostics: [diagnostic], only: ['quickfix'] },
    });
    const groups: { rule?: string; edits: TextEdits[] }[] = [{ edits: [] }];
    for (const { title, edit } of actions ?? []) {
      const [, rule, reach] = /^Disable (\S+) for this (line|whole file)/.exec(title) ?? [];
      if (!rule) groups.at(-1)!.edits.push(Object.values(edit?.changes ?? {}).flat());
      else if (reach === 'line') groups.splice(-1, 1, { ...groups.at(-1)!, rule }, { edits: [] });
    }
    if (!code) return groups.at(-1)!.edits;
    const alike = all.filter(
      (other) =>
        other.code === code && !isAfter(other.range.start, range.end) && !isAfter(range.start, other.range.end),
    );
    const own = groups.filter(({ rule }) => rule && code.endsWith(`(${canonicalRule(rule)})`));
    return own.length === alike.length ? own[alike.indexOf(diagnostic)]!.edits : [];
  }

  /** The diagnostics of a text, each with the edits that are on offer for it. */
  async lint(file: string, text: string): Promise<(Diagnostic & { offers: TextEdits[] })[]> {
    const uri = pathToFileURL(file).href;
    await this.connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: path.extname(file).slice(1), version: 1, text },
    });
    const { items } = await this.ask<{ items: Diagnostic[] }>('textDocument/diagnostic', { textDocument: { uri } });
    // The further labels of a finding, such as "Left operand", come as hints of their own.
    const own = items.filter(({ severity }) => severity !== HINT);
    const found = await Promise.all(
      own.map(async (each) => ({ ...each, offers: await this.editsFor(uri, each, own) })),
    );
    await this.connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
    return found;
  }
}
