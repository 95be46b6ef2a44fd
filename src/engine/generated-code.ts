import type { Clone } from '../git/clone.js';
import { runInRepo, type CheckSite } from '../project/checks.js';
import { generatorsOf } from '../project/discover.js';
import type { Generators } from '../linter/linter.js';
import type { Progress } from '../result/night.js';
import { foldersAbove } from '../system/files.js';
import type { Ground } from './install.js';

interface Site extends Pick<CheckSite, 'root' | 'timeoutMs' | 'confine'> {
  clone: Clone;
  ground: Ground;
  projects: string[];
  progress: Progress;
}

/** What an ESLint config loads and git does not hold: a workspace's own built plugin, say, or Nuxt's `.nuxt`. */
export class GeneratedCode implements Generators {
  idle: Promise<unknown> = Promise.resolve();
  private readonly runs = new Map<string, Promise<void>>();

  constructor(private readonly site: Site) {}

  private async run(commands: string[], afterwards: () => void): Promise<void> {
    const { clone, ground, progress } = this.site;
    for (const command of commands) {
      progress('install', `ESLint lacks a module; trying ${command}`);
      await runInRepo(command, this.site);
    }
    await clone.resetTracked(ground.commit);
    afterwards();
  }

  async attempt(folder: string, turn: number, afterwards: () => void): Promise<boolean> {
    const { root, ground, projects } = this.site;
    const project = foldersAbove(`${folder}/package.json`).find((outer) => projects.includes(outer)) ?? '.';
    const commands = generatorsOf(root, ground.tracked, project, folder)[turn];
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
    await this.site.clone.reset(this.site.ground.commit);
  }
}
