import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { put } from '../helpers/crew.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const NOBODY = '65534';

export const USERS = ['root', 'an ordinary user'];

/** The scripted agent's process, from a copy that any user can read. */
export function providerOf(world) {
  const { command, args } = world.crew.provider();
  return { command, args: [put(world.dir, 'bridge.mjs', readFileSync(args[0])), ...args.slice(1)] };
}

/**
 * Has the world's later commands run as that user, and gives them its files. Where the tests don't run as root, root is
 * that of a user namespace.
 */
export function becomeUser(world, user) {
  const isRoot = process.getuid() === 0;
  if (isRoot === (user === 'root')) return;
  if (!isRoot) {
    world.launcher = [which.sync('unshare'), '--map-root-user', process.execPath];
    return;
  }
  // The checkout may lie in a folder that only root can enter, so it is mounted where the user can see it.
  const product = join(world.dir, 'product');
  mkdirSync(product, { recursive: true });
  world.main = join(product, 'dist/cli/main.js');
  world.launcher = [
    ...[which.sync('unshare'), '--mount', 'sh', '-c', '"$0" --rbind "$1" "$2" && shift 2 && exec "$@"'],
    ...[which.sync('mount'), CHECKOUT, product],
    ...[which.sync('setpriv'), `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', process.execPath],
  ];
  execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, world.dir]);
  Object.assign(world.env, { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.directory', GIT_CONFIG_VALUE_0: '*' });
}
