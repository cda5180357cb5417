import { readFileSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { put } from '../helpers/crew.ts';

/** Arguments of git that mark a step of landing work, making a worktree, saving work, or merging it. */
export const GIT_STEPS = [
  'Land checked work',
  'read-tree',
  'update-index',
  'write-tree',
  'commit-tree',
  'update-ref',
  'merge-tree',
];

/** A `git` on the world's PATH that notes the owner's commands and, once armed, kills the owner at one of them. */
export class GitTrap {
  #dir;

  constructor(world) {
    this.#dir = join(world.dir, 'git-trap');
    put(this.#dir, 'commands', '');
    this.watch(0);
    const git = which.sync('git');
    rmSync(join(world.env.PATH, 'git'));
    // Removing `armed` succeeds only once, so that of several commands at the same time only one is the trap's.
    world.script(
      '../bin/git',
      `dir=${this.#dir}
if { read owner < $dir/owner; } 2>/dev/null && [ $owner = $PPID ]; then
  echo " $* " >> $dir/commands
  [ -f $dir/armed ] && while read when step; do
    case " $* " in *" $step "*)
      rm $dir/armed 2>/dev/null || break
      echo $when $step > $dir/moment
      [ $when = after ] && ${git} "$@" <&3
      kill -9 $owner
      exit 1
    esac
  done 3<&0 < $dir/moments
fi
exec ${git} "$@"`,
    );
  }

  watch(ownerPid) {
    this.#write('owner', ownerPid);
  }

  /** The trap goes off at the first of these moments to come. Each is `before STEP` or `after STEP`. */
  arm(moments) {
    this.#write('moments', moments.join('\n'));
    this.#write('armed', '');
  }

  /** The moment at which it last went off. */
  get moment() {
    return readFileSync(join(this.#dir, 'moment'), 'utf8').trim();
  }

  /** Returns false if it is too late, because a command has set the trap off. */
  disarm() {
    try {
      unlinkSync(join(this.#dir, 'armed'));
      return true;
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      return false;
    }
  }

  /** Those of the steps that no owner has taken, and at which the trap could therefore never go off. */
  neverTaken(steps) {
    const commands = readFileSync(join(this.#dir, 'commands'), 'utf8');
    return steps.filter((step) => !commands.includes(` ${step} `));
  }

  #write(name, line) {
    renameSync(put(this.#dir, 'draft', `${line}\n`), join(this.#dir, name));
  }
}
