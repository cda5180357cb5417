import { type Args, names, readArgs } from './args.ts';
import { join } from './places.ts';
import { LOOK, OTHER, type Use, writing } from './use.ts';

const LOOKS = names(`status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree
  cat-file merge-base name-rev show-ref for-each-ref diff-tree diff-files diff-index check-ignore check-attr cherry
  range-diff whatchanged show-branch count-objects fsck var version help`);
const CHANGES = names('add stage commit merge revert cherry-pick reset clean am apply init update-index');
const HARMLESS_SETTING =
  /^(?:(?:user|color|advice|log|status|init)\.|(?:commit\.gpgsign|core\.(?:quotepath|autocrlf|filemode))=|core\.(?:pager|editor)=(?:cat|true|:)?$)/i;

const CHANGE: Use = { does: 'change' };
/** Branches, tags, the stash and the settings are shared with the user's checkout and every other worktree. */
const SHARED: Use = { does: 'other', changes: true };

export const gitArgs = (args: readonly string[]): Args =>
  readArgs(args, '-C -c --git-dir --work-tree --namespace --config-env', true);

/** A file, a commit, the last place or a branch of ours: none is a branch of the user's that a commit could then move. */
const isNoBranch = (name: string) => /^(?:[-.]|HEAD\b.*|[\da-f]{7,}|flightdeck\/.*|.*\.[a-z]{1,5}|.*\/)$/.test(name);

function subcommand(name: string, args: string[]): Use {
  const { operands, has, values } = readArgs(args, '--output -m --message --source');
  const [first = ''] = operands;
  if (LOOKS.has(name)) return has('--open-files-in-pager') ? OTHER : writing(values('--output'));
  if (name === 'apply' && has('--check --stat --numstat') && !has('--apply')) return LOOK;
  if (name === 'init') return { does: 'change', reaches: operands };
  if (CHANGES.has(name)) return has('--unsafe-paths') ? SHARED : CHANGE;
  const lists = operands.length === 0 || has('-l --list --contains --merged --no-merged --points-at');
  switch (name) {
    case 'rm':
      return has('--cached') ? CHANGE : { does: 'change', removes: operands };
    case 'mv':
      return { does: 'change', removes: operands.slice(0, -1), writes: operands.slice(-1) };
    case 'restore':
      return has('--staged -S') && !has('--worktree -W') ? CHANGE : { does: 'change', writes: operands };
    case 'checkout':
    case 'switch':
      if (has('-B -C --force-create --ignore-other-worktrees')) return SHARED;
      if (!has('-b -c --create --detach -d') && !args.includes('--') && operands.length === 1 && !isNoBranch(first))
        return SHARED;
      return { does: 'change', writes: args.includes('--') ? args.slice(args.indexOf('--') + 1) : [] };
    case 'rebase':
      return has('-x --exec --update-refs') ? SHARED : CHANGE;
    case 'bisect':
      return first === 'run' ? SHARED : CHANGE;
    case 'branch':
    case 'tag':
      if (has('-d -D --delete -f --force -M -C --move') || (name === 'branch' && has('-m'))) return SHARED;
      return lists ? LOOK : CHANGE;
    case 'stash':
      return first === 'list' || first === 'show' ? LOOK : SHARED;
    case 'config': {
      const reads = has('--get --get-all --get-regexp -l --list') || first === 'get' || first === 'list';
      return reads || (operands.length === 1 && first.includes('.') && !has('--unset --unset-all')) ? LOOK : SHARED;
    }
    case 'reflog':
      return ['expire', 'delete', 'drop'].includes(first) ? SHARED : LOOK;
    case 'symbolic-ref':
      return operands.length === 1 && !has('-d --delete') ? LOOK : SHARED;
    case 'remote':
      return first === '' || first === 'get-url' ? LOOK : OTHER;
    case 'worktree':
      return first === 'list' ? LOOK : SHARED;
    case 'submodule':
      if (first === 'update' || first === 'init') return CHANGE;
      return first === '' || first === 'status' ? LOOK : OTHER;
    case 'pull':
    case 'update-ref':
      return SHARED;
    default:
      return name === '' ? LOOK : OTHER;
  }
}

export function git(args: string[]): Use {
  const { operands, has, values } = gitArgs(args);
  const [name = '', ...rest] = operands;
  const use = subcommand(name, rest);
  const odd = has('--config-env --exec-path') || !values('-c').every((setting) => HARMLESS_SETTING.test(setting));
  const folder = values('-C').reduce(join, '.');
  const from = (paths: string[] = []) => paths.map((path) => join(folder, path));
  return {
    does: odd ? 'other' : use.does,
    changes: use.changes || use.does === 'change',
    writes: from(use.writes),
    removes: from(use.removes),
    reaches: use.does === 'look' ? [] : from(['.', ...values('--git-dir --work-tree'), ...(use.reaches ?? [])]),
  };
}
