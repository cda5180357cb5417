// The places in a user's home folder that the sandbox treats specially. `~` is the home folder, and `${NAME:-other}`
// is a variable's value, or else `other`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: `expandPath` fills these in.
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';

const CONFIG = '${XDG_CONFIG_HOME:-~/.config}';
const DATA = '${XDG_DATA_HOME:-~/.local/share}';
const CARGO = '${CARGO_HOME:-~/.cargo}';
const GRADLE = '${GRADLE_USER_HOME:-~/.gradle}';
const under = (dir: string, names: string) => names.split(' ').map((name) => `${dir}/${name}`);

export const TEMPORARY_FOLDERS = ['/tmp', '/var/tmp', '${TMPDIR:-/tmp}'];

export const GIT_CONFIG_FILE = '${GIT_CONFIG_GLOBAL:-~/.gitconfig}';
export const GIT_CONFIG_FOLDER = `${CONFIG}/git`;

/** Each toolchain's caches. Its settings and its installed programs are not among them. */
export const PACKAGE_CACHES: { program: string; paths: string[] }[] = [
  { program: 'sh', paths: [process.platform === 'darwin' ? '~/Library/Caches' : '${XDG_CACHE_HOME:-~/.cache}'] },
  { program: 'npm', paths: ['${npm_config_cache:-~/.npm}', '${NPM_CONFIG_CACHE:-}', '${COREPACK_HOME:-}'] },
  {
    program: 'pnpm',
    paths: [`${DATA}/pnpm/store`, '${XDG_STATE_HOME:-~/.local/state}/pnpm', '${PNPM_HOME:-}/store'],
  },
  { program: 'yarn', paths: ['~/.yarn/berry', '${YARN_CACHE_FOLDER:-}', '${YARN_GLOBAL_FOLDER:-}'] },
  { program: 'bun', paths: ['${BUN_INSTALL:-~/.bun}/install/cache'] },
  { program: 'python3', paths: ['${PIP_CACHE_DIR:-}', '${UV_CACHE_DIR:-}', '${POETRY_CACHE_DIR:-}'] },
  { program: 'cargo', paths: under(CARGO, 'registry git') },
  { program: 'go', paths: ['${GOPATH:-~/go}/pkg', '${GOMODCACHE:-}', '${GOCACHE:-}'] },
  {
    program: 'java',
    paths: [
      ...under('~/.m2', 'repository wrapper'),
      ...under(GRADLE, 'caches wrapper daemon native notifications workers jdks .tmp'),
    ],
  },
];

/** Files such as `.npmrc` are not here, although they may hold a token, because nothing installs without them. */
export const CREDENTIALS = [
  ...under('~', '.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pypirc .password-store .vault-token'),
  ...under(CONFIG, 'gcloud gh glab-cli tea hub op git/credentials'),
  ...under(CARGO, 'credentials credentials.toml'),
  `${DATA}/keyrings`,
  '${XDG_CACHE_HOME:-~/.cache}/huggingface/token',
];

/** Returns undefined for a path that starts with a variable that is unset and has no default. */
export function expandPath(template: string, env: NodeJS.ProcessEnv): string | undefined {
  const [variable = '', name = '', fallback = ''] = /^\$\{(\w+):-([^}]*)\}/.exec(template) ?? [];
  const start = env[name] || fallback;
  if (variable && !start) return undefined;
  const path = (start + template.slice(variable.length)).replace(/^~(?=\/|$)/, () => env.HOME ?? homedir());
  return isAbsolute(path) ? resolve(path) : undefined;
}

export const expandPaths = (templates: string[], env: NodeJS.ProcessEnv): string[] =>
  templates.flatMap((template) => expandPath(template, env) ?? []);
