import { quoteForShell, runCommand } from '../system/command.js';
import type { Checkout } from './checkout.js';

/** The host that the owner's SSH config gives for a name. It connects to nothing. */
export async function sshHostName({ root, sshCommand }: Checkout, name: string): Promise<string> {
  const command = process.env.GIT_SSH_COMMAND ?? sshCommand ?? 'ssh';
  // `ssh -F FILE` names another config. A program that is not OpenSSH might take -G for anything.
  const ssh = /^(\S*\/)?ssh(\s|$)/.test(command) ? command : 'ssh';
  const { output } = await runCommand(`${ssh} -G -- ${quoteForShell(name)}`, { cwd: root, timeoutMs: 10_000 });
  return /^hostname (\S+)/m.exec(output)?.[1] ?? name;
}
