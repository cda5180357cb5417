import type { ForgeConfig } from '../config/forge.ts';
import { type Address, parseAddress } from './address.ts';
import type { ForgeType } from './forge.ts';

const PROBE_MS = 5000;
const API_PATHS = { github: '/api/v3', gitlab: '/api/v4', gitea: '/api/v1' };

/** One forge. */
export interface Site {
  type: ForgeType;
  /** The API's address, with no slash at its end. */
  api: string;
  /** The token from the user's configuration. */
  token?: string;
}

const GITHUB: Site = { type: 'github', api: 'https://api.github.com' };
const GITLAB: Site = { type: 'gitlab', api: 'https://gitlab.com/api/v4' };

const PUBLIC_SITES = new Map<string, Site>([
  ['github.com', GITHUB],
  ['www.github.com', GITHUB],
  ['ssh.github.com', GITHUB],
  ['gitlab.com', GITLAB],
  ['altssh.gitlab.com', GITLAB],
  ['codeberg.org', { type: 'gitea', api: 'https://codeberg.org/api/v1' }],
  ['gitea.com', { type: 'gitea', api: 'https://gitea.com/api/v1' }],
]);

/** The variables in which each forge's own tools are told its host. */
export const HOST_VARIABLES: Record<ForgeType, string[]> = {
  github: ['GH_HOST'],
  gitlab: ['GITLAB_HOST', 'GL_HOST', 'GITLAB_URI'],
  gitea: ['GITEA_URL', 'GITEA_SERVER_URL', 'GITEA_HOST', 'FORGEJO_URL'],
};

/** The host of the forge's pages, by which its users and their tools know it. */
export const hostOf = ({ api }: Site): string => new URL(api).host.replace(/^api\.(?=github\.com$|.*\.ghe\.com$)/, '');

function siteAt(type: ForgeType, root: string): Site {
  const { host, origin, pathname } = new URL(root);
  if (type === 'github' && host.endsWith('.ghe.com')) return { type, api: `https://api.${host}` };
  return PUBLIC_SITES.get(host) ?? { type, api: origin + pathname.replace(/\/+$/, '') + API_PATHS[type] };
}

/** The forge of that type that the environment names. */
export function siteInEnvironment(type: ForgeType, env: NodeJS.ProcessEnv): Site | undefined {
  const value = HOST_VARIABLES[type].map((name) => env[name]?.trim()).find(Boolean);
  const root = value?.includes('://') ? value : `https://${value}`;
  return value && URL.canParse(root) ? siteAt(type, root) : undefined;
}

export function configuredSites({ hosts }: ForgeConfig): [host: string, Site][] {
  return Object.entries(hosts).flatMap(([key, { type: given, api, token }]): [string, Site][] => {
    const type = given === 'forgejo' ? 'gitea' : given;
    const root = key.includes('://') ? key : `https://${key}`;
    const host = parseAddress(root)?.host;
    return host ? [[host, { type, api: api?.replace(/\/+$/, '') ?? siteAt(type, root).api, token }]] : [];
  });
}

/** The forge at that address, if the configuration or the environment names it, or it is a public one. */
export function knownSite(address: Address, config: ForgeConfig, env: NodeJS.ProcessEnv): Site | undefined {
  const configured = configuredSites(config);
  const named = (['github', 'gitlab', 'gitea'] as const).flatMap((type) => siteInEnvironment(type, env) ?? []);
  const byOwnHost = [...configured.map(([, site]) => site), ...named].map((site) => [hostOf(site), site] as const);
  const all = [...configured, ...byOwnHost, ...PUBLIC_SITES];
  // An SSH address does not have the port of the forge's pages.
  const matches = (host: string) => (address.origin ? host : host.replace(/:\d+$/, '')) === address.host;
  return all.find(([host]) => matches(host))?.[1];
}

/** A request that each type answers in its own way, with or without a sign-in. */
const PROBES: [ForgeType, path: string, answer: RegExp][] = [
  ['gitea', '/version', /"version"|Only signed in user/],
  ['gitlab', '/version', /"401 Unauthorized"/],
  ['github', '/meta', /"installed_version"|docs\.github\.com/],
];

/** Asks a host what it is. No token is sent. */
export async function probeSite({ host, origin = `https://${host}` }: Address): Promise<Site | undefined> {
  for (const [type, path, answer] of PROBES) {
    const site = siteAt(type, origin);
    const body = await fetch(site.api + path, { redirect: 'manual', signal: AbortSignal.timeout(PROBE_MS) })
      .then((response) => response.text())
      .catch(() => undefined);
    if (body === undefined) return undefined;
    if (body.startsWith('{') && answer.test(body)) return site;
  }
  return undefined;
}

/** The repository's path on the forge. A forge in a folder of its host has that folder in its web addresses. */
export function pathOn({ api }: Site, { path, origin }: Address): string {
  const folder = new URL(api).pathname.replace(/^\/|api\/v\d$/g, '');
  return origin && folder && path.startsWith(folder) ? path.slice(folder.length) : path;
}
