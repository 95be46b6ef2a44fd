import { Api, type Token } from './api.js';
import type { Forge } from './forge.js';
import { Gitea } from './gitea.js';
import { GitHub } from './github.js';
import type { ForgeAddress } from './locate.js';
import { RepoReply } from './rest-forge.js';

const FORGES = { github: GitHub, gitea: Gitea };

export async function openForge(address: ForgeAddress, token: Token): Promise<Forge> {
  const Implementation = FORGES[address.kind];
  const api = new Api(address, token, Implementation.apiOptions);
  const [owner, repo] = address.repo.split('/');
  const { data } = await api.request('GET /repos/{owner}/{repo}', { owner, repo }, RepoReply);
  return new Implementation(api, data);
}
