import { BlockList, isIP } from 'node:net';
import { Agent, fetch, Pool, ProxyAgent, type Dispatcher, type RequestInit, type Response } from 'undici';

/** A proxy would take these for itself. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0'];

function isInSubnet(address: string, subnet: string): boolean {
  const [network = '', bits] = subnet.split('/');
  const [family, width] = isIP(address) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const prefix = Number(bits ?? width);
  if (isIP(network) !== isIP(address) || !Number.isInteger(prefix) || prefix < 0 || prefix > width) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

/** As curl, and so git, reads an entry of NO_PROXY. undici's own reader knows no subnets, nor that a domain covers its subdomains. */
function isExempt(url: URL, entry: string): boolean {
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (name === '*') return true;
  const bare = (host: string): string => host.replace(/^\*?\.|\.$|[[\]]/g, '').toLowerCase();
  const [host, exempt] = [bare(url.hostname), bare(name)];
  return isIP(host) ? isInSubnet(host, exempt) : host === exempt || host.endsWith(`.${exempt}`);
}

/** The HTTP proxy that the environment names for this address. */
export function proxyFor(address: string | URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const url = new URL(address);
  const variable = (name: string): string => (env[name] || env[name.toUpperCase()] || '').trim();
  const named = variable(`${url.protocol.slice(0, -1)}_proxy`) || variable('all_proxy');
  const exemptions = [...LOOPBACK, ...(variable('no_proxy').match(/[^,\s]+/g) ?? [])];
  if (!named || exemptions.some((entry) => isExempt(url, entry))) return undefined;
  const proxy = named.includes('://') ? named : `http://${named}`;
  return /^https?:/i.test(proxy) ? proxy : undefined;
}

/** A dispatcher for undici's `fetch` that picks the route for each host, so also after a redirect. */
export function proxyAgent(options: Pool.Options = {}): Agent {
  const factory = (origin: string | URL): Dispatcher => {
    const uri = proxyFor(origin);
    // Proxies commonly allow a tunnel only to port 443, so plain HTTP is sent as a plain request.
    return uri ? new ProxyAgent({ ...options, uri, proxyTunnel: false }) : new Pool(origin, options);
  };
  return new Agent({ factory });
}

/** `fetch` that honours HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, which Node's own ignores. */
export function proxiedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  return fetch(url, { dispatcher: proxyAgent(), ...init });
}
