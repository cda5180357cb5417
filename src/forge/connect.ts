import type { ForgeConfig } from '../config/forge.ts';
import { InputError } from '../core/base/errors.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Forge } from './forge.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { Http } from './http.ts';
import { hostOf, type Site } from './sites.ts';
import { findToken, tokenAdvice } from './tokens.ts';

const FORGES = { github, gitlab, gitea };

/** What is needed to reach any forge. */
export interface Reach {
  config: ForgeConfig;
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
  signal: AbortSignal;
}

export interface Connection {
  site: Site;
  forge: Forge;
  token?: string;
}

/** From here on the token is masked. Only reading is possible without one. */
export async function connect(site: Site, reach: Reach, purpose: 'read' | 'write'): Promise<Connection> {
  const { config, env, secrets, signal } = reach;
  const token = await findToken(site, config, env);
  const advice = tokenAdvice(site, config, env);
  if (!token && purpose === 'write') throw new InputError(`There is no token for ${hostOf(site)}. ${advice}`);
  if (token && !/^[!-~]+$/.test(token.value)) {
    throw new InputError(`The token from ${token.source} holds a space or another character that no token has.`);
  }
  secrets.learn({ TOKEN: token?.value });
  return { site, token: token?.value, forge: FORGES[site.type](new Http({ api: site.api, token, advice, signal })) };
}
