import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';

export function say(label: string, text: string): void {
  process.stdout.write(`${label.padEnd(8)} ${text.replaceAll('\n', '\n         ')}\n`);
}

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

async function ask(question: string, output: NodeJS.WritableStream): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  return (
    await terminal
      .question(question)
      .catch(() => '')
      .finally(() => terminal.close())
  ).trim();
}

/** With nobody there to answer, it is a no unless `--yes` was given. */
export async function confirm(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes || !canAsk()) return Boolean(yes);
  return /^y/i.test(await ask(`         ${question} [y/N] `, process.stdout));
}

/** What is typed is not shown. */
export async function askSecret(question: string): Promise<string> {
  process.stdout.write(`         ${question} `);
  const secret = await ask('', new Writable({ write: (_chunk, _encoding, done) => done() }));
  process.stdout.write('\n');
  return secret;
}
