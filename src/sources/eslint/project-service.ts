import { createRequire } from 'node:module';

interface ProjectService {
  openClientFile(...args: unknown[]): unknown;
  getScriptInfo(file: string): { open?(text: string): void; isScriptOpen(): boolean } | undefined;
}

const services = new Set<ProjectService>();
const watched = new WeakSet<ProjectService>();

/** Notes each project service that typescript-eslint uses from now on. It hands out none itself. */
export function watchProjectServices(): void {
  for (const [file, loaded] of Object.entries(createRequire(import.meta.url).cache)) {
    if (!file.endsWith('/lib/typescript.js')) continue;
    const { prototype } =
      (loaded!.exports as { server?: { ProjectService?: { prototype: ProjectService } } }).server?.ProjectService ?? {};
    if (!prototype || watched.has(prototype)) continue;
    watched.add(prototype);
    const { openClientFile } = prototype;
    prototype.openClientFile = function (...args) {
      services.add(this);
      return openClientFile.apply(this, args);
    };
  }
}

/**
 * Replaces the text of a file that a service has open, and says whether one has. Parsing it would build a new program at
 * once, which takes time for every file of the project. This way, many new texts share one.
 */
export function replaceOpenText(file: string, text: string): boolean {
  const open = [...services]
    .map((service) => service.getScriptInfo(file))
    .filter((info) => info?.open && info.isScriptOpen());
  for (const info of open) info!.open!(text);
  return open.length > 0;
}
