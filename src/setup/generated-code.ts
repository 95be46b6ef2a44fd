import type { Compiler } from '../compiler/compiler.js';
import type { Clone } from '../git/clone.js';
import { runInRepo, type CheckOptions } from '../project/checks.js';
import { generatorsOf } from '../project/discover.js';
import type { Runtime } from '../project/runtime.js';
import type { Progress } from '../result/night.js';
import type { Generators } from '../sources/source.js';
import { foldersAbove } from '../system/files.js';
import type { Snapshot } from './install.js';

interface GeneratorOptions extends Pick<CheckOptions, 'root' | 'timeoutMs' | 'confine'> {
  runtime: Runtime;
  clone: Clone;
  compiler: Compiler;
  snapshot: Snapshot;
  projects: string[];
  progress: Progress;
  /** Throws away all that a script wrote to the clone. */
  restore(): Promise<void>;
}

/** What an ESLint config loads and git does not hold: a workspace's own built plugin, say, or Nuxt's `.nuxt`. */
export class GeneratedCode implements Generators {
  idle: Promise<unknown> = Promise.resolve();
  private readonly runs = new Map<string, Promise<void>>();

  constructor(private readonly options: GeneratorOptions) {}

  private async run(commands: string[], afterwards: () => void): Promise<void> {
    const { clone, compiler, snapshot, progress } = this.options;
    for (const command of commands) {
      progress('install', `ESLint lacks a module; trying ${command}`);
      await runInRepo(command, this.options);
    }
    await clone.resetTracked(snapshot.commit);
    // It may have read the files before or while the scripts wrote them.
    await compiler.close();
    afterwards();
  }

  async attempt(folder: string, turn: number, afterwards: () => void): Promise<boolean> {
    const { root, snapshot, projects, runtime } = this.options;
    const project = foldersAbove(`${folder}/package.json`).find((outer) => projects.includes(outer)) ?? '.';
    const commands = generatorsOf(root, snapshot.tracked, project, folder, runtime.managers)[turn];
    if (!commands) return false;
    const key = commands.join('\n');
    if (!this.runs.has(key))
      this.runs.set(key, (this.idle = this.idle.then(() => this.run(commands, afterwards))) as Promise<void>);
    await this.runs.get(key);
    return true;
  }

  /** It was built without tonight's fixes, so no check may see it. */
  async remove(): Promise<void> {
    if (this.runs.size === 0) return;
    this.runs.clear();
    await this.options.restore();
  }
}
