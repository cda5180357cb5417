import { FORGE_TOKEN_VARIABLES } from '../secrets/names.ts';

const OUR_SECRETS = ['SERVER_SECRET', 'TELEGRAM_BOT_TOKEN'];
const FORGE_TOKENS: readonly string[] = Object.values(FORGE_TOKEN_VARIABLES).flat();

/** The environment that agents inherit: Flightdeck's own, without its secrets. */
export const inheritedFrom = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || OUR_SECRETS.includes(name) ? [] : [[name, value]],
    ),
  );

/** Only a run that deals with a forge withholds these. In any other, they may be a provider's login or a registry's. */
export const withoutForgeTokens = (env: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !FORGE_TOKENS.includes(name)));

const PROXY_VARIABLE = /^(?:https?|all)_proxy$/i;
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/**
 * The variables that keep requests to loopback, and to `hosts`, away from a proxy. The user's own list is kept. There
 * are none if no proxy is set, since some programs ignore the system's proxy once any such variable is there.
 */
export function proxyExemptions(env: NodeJS.ProcessEnv, hosts: string[] = []): Record<string, string> {
  if (!Object.entries(env).some(([name, value]) => value && PROXY_VARIABLE.test(name))) return {};
  const extended = (list = '') => {
    // Some programs understand `*` only when it is the whole list.
    if (list.trim() === '*') return list;
    return [...new Set([...list.split(/[\s,]+/).filter(Boolean), ...LOOPBACK, ...hosts])].join(',');
  };
  // Programs differ in which of the two they read first.
  return { NO_PROXY: extended(env.NO_PROXY || env.no_proxy), no_proxy: extended(env.no_proxy || env.NO_PROXY) };
}
