import path from 'node:path';
import type { ModelSettings } from '../config/schema.js';
import type { OwnerConfig } from '../config/settings.js';
import { findEmbedder } from '../model/embedder.js';
import { shortHash } from '../system/hash.js';
import { DiskCache } from '../system/disk-cache.js';
import { CodeSearch } from './code-search.js';
import { Vectors } from './vectors.js';

/** The search over one folder, with its index in the cache. */
export function openSearch({ home, env }: OwnerConfig, model: ModelSettings, root: string): CodeSearch {
  const cached = (...parts: unknown[]): string => path.join(home.cache, `search-${shortHash([root, ...parts])}`);
  let vectors: Vectors | undefined;
  const openVectors = async (): Promise<Vectors> => {
    if (vectors) return vectors;
    const { embed, identity } = await findEmbedder(model, env);
    return (vectors = new Vectors(cached(identity), embed));
  };
  return new CodeSearch(new DiskCache(cached()), model.embedding && openVectors);
}
