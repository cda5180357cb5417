import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { put, until } from '../helpers/crew.ts';
import { PEOPLE } from './front.ts';

export const GITEA_PAGE_SIZE = 5;

const settings = (port) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = ${GITEA_PAGE_SIZE}
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback, with an account and a token for each of `PEOPLE`. None is its administrator. */
export async function startGitea(program) {
  const dir = mkdtempSync(join(tmpdir(), 'flightdeck-gitea-'));
  const port = await getPort({ host: '127.0.0.1' });
  const origin = `http://127.0.0.1:${port}`;
  put(dir, 'custom/conf/app.ini', settings(port));
  const options = { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, GITEA_WORK_DIR: dir } };
  const server = spawn(program, ['web'], { ...options, stdio: 'ignore' });
  const ended = once(server, 'exit');
  await until(() => {
    if (server.exitCode !== null) throw new Error(`Gitea has ended. To see why: GITEA_WORK_DIR=${dir} ${program} web`);
    return fetch(`${origin}/api/v1/version`).then(
      ({ ok }) => ok,
      () => false,
    );
  });
  const tokenOf = (name) => {
    const account = [
      '--username',
      name,
      '--email',
      `${name}@example.com`,
      '--random-password',
      '--must-change-password=false',
    ];
    const args = ['admin', 'user', 'create', ...account, '--access-token'];
    return /\b[\da-f]{40}\b/.exec(execFileSync(program, args, { ...options, encoding: 'utf8', stdio: 'pipe' }))[0];
  };
  async function stop() {
    server.kill('SIGKILL');
    await ended;
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
  return { origin, tokens: Object.fromEntries(PEOPLE.map((name) => [name, tokenOf(name)])), stop };
}
