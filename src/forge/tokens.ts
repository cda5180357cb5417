import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import type { ForgeConfig } from '../config/forge.ts';
import { FORGE_TOKEN_VARIABLES as VARIABLES } from '../secrets/names.ts';
import type { Access } from './http.ts';
import { configuredSites, HOST_VARIABLES, hostOf, type Site, siteInEnvironment } from './sites.ts';

const TOOL_MS = 20_000;
const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;

type Token = Access['token'];

const TOOLS = {
  github: { program: 'gh', args: (host: string) => ['auth', 'token', '--hostname', host] },
  gitlab: { program: 'glab', args: (host: string) => ['config', 'get', 'token', '--host', host] },
  gitea: undefined,
};

const isGitHubCloud = (site: Site) => site.type === 'github' && /^github\.com$|\.ghe\.com$/.test(hostOf(site));

function variablesOf(site: Site): string[] {
  if (site.type !== 'github') return VARIABLES[site.type];
  return isGitHubCloud(site) ? VARIABLES.github : VARIABLES.githubEnterprise;
}

/**
 * A variable does not say whose token it holds. It is meant for the host that the environment names. If that names
 * none, it is for the public service or, for a type without one, for the only such forge that the user has configured,
 * or with none configured, for one on this machine.
 */
function areVariablesFor(site: Site, config: ForgeConfig, env: NodeJS.ProcessEnv): boolean {
  const host = hostOf(site);
  if (host === 'github.com') return true;
  const named = siteInEnvironment(site.type, env);
  if (named) return hostOf(named) === host;
  if (site.type === 'gitlab' || isGitHubCloud(site)) return host === 'gitlab.com';
  const hosts = configuredSites(config)
    .filter(([, other]) => other.type === site.type && !isGitHubCloud(other))
    .map(([, other]) => hostOf(other));
  return hosts.length === 0 ? LOOPBACK.test(host) : hosts.every((other) => other === host);
}

/** The tool is asked without the variables, whose token it would give for any host. */
async function tokenFromTool(site: Site, host: string, env: NodeJS.ProcessEnv): Promise<Token> {
  const tool = TOOLS[site.type];
  if (!tool) return undefined;
  const hidden = [...Object.values(VARIABLES).flat(), 'OAUTH_TOKEN'];
  const options = {
    cwd: tmpdir(),
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name))),
    timeout: TOOL_MS,
    windowsHide: true,
  };
  const result = await promisify(execFile)(tool.program, tool.args(host), options).catch(() => undefined);
  const value = result?.stdout.trim();
  return value && !/\s/.test(value) ? { value, source: tool.program } : undefined;
}

/** Looks in the configuration, then in the usual variables, then asks `gh` or `glab`. */
export async function findToken(site: Site, config: ForgeConfig, env: NodeJS.ProcessEnv): Promise<Token> {
  if (site.token) return { value: site.token, source: 'forge.hosts' };
  const isDefaultHost = areVariablesFor(site, config, env);
  for (const source of isDefaultHost ? variablesOf(site) : []) {
    const value = env[source]?.trim();
    if (value) return { value, source };
  }
  const token = await tokenFromTool(site, hostOf(site), env);
  if (!token || isDefaultHost || site.type !== 'gitlab') return token;
  // For a host that it does not know, glab gives the token that it keeps for no host in particular.
  const general = await tokenFromTool(site, 'no-such-host.invalid', env);
  return general?.value === token.value ? undefined : token;
}

/** Says how to give a token for that forge. */
export function tokenAdvice(site: Site, config: ForgeConfig, env: NodeJS.ProcessEnv): string {
  const host = hostOf(site);
  const tool = TOOLS[site.type];
  const withHost = areVariablesFor(site, config, env) ? '' : ` with ${HOST_VARIABLES[site.type][0]}=${host}`;
  const signIn = tool ? `, sign in with \`${tool.program} auth login --hostname ${host}\`` : '';
  return `Set ${variablesOf(site)[0]}${withHost}${signIn}, or give a token under forge.hosts in your configuration.`;
}
