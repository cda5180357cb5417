import { type Args, parseArgs, wordSet } from './args.ts';
import { type Classification, NOT_LISTED, READ_ONLY, writing } from './classification.ts';
import { join } from './paths.ts';

const READING_SUBCOMMANDS =
  wordSet(`status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree
  cat-file merge-base name-rev show-ref for-each-ref diff-tree diff-files diff-index check-ignore check-attr cherry
  range-diff whatchanged show-branch count-objects fsck var version help`);
const CHANGING_SUBCOMMANDS = wordSet('add stage commit merge revert cherry-pick reset clean am apply update-index');
const HARMLESS_SETTING =
  /^(?:(?:user|color|advice|log|status|init)\.|(?:commit\.gpgsign|core\.(?:quotepath|autocrlf|filemode))=|core\.(?:pager|editor)=(?:cat|true|:)?$)/i;

const CHANGE: Classification = { category: 'change' };
/**
 * A change that is not ordinary work on a task: it moves or deletes refs, hides work in the stash, alters settings or
 * runs other commands. A worktree's private git folder keeps its refs and settings from the user, but an agent in a
 * shared folder has no such protection, and work that leaves the task's branch is not submitted.
 */
const RISKY_CHANGE: Classification = { category: 'other', changes: true };
const MOVES_BRANCHES: Classification = { ...RISKY_CHANGE, movesBranches: true };

/** Parses git's own options. The operands are the subcommand and its arguments. */
export const gitArgs = (args: readonly string[]): Args =>
  parseArgs(args, '-C -c --git-dir --work-tree --namespace --config-env', true);

/**
 * Whether the operand of `checkout` looks like a file, a commit, `-` or one of Flightdeck's branches. Anything else may
 * be one of the user's branches, which a later commit would move.
 */
const cannotBeUserBranch = (name: string) =>
  /^(?:[-.]|HEAD\b.*|[\da-f]{7,}|flightdeck\/.*|.*\.[a-z]{1,5}|.*\/)$/.test(name);

/** A subcommand's parsed arguments, with the raw ones and the first operand (or `''`) at hand. */
interface SubcommandArgs extends Args {
  raw: string[];
  first: string;
}

function checkout({ raw, operands, first, has }: SubcommandArgs): Classification {
  if (has('-B -C --force-create --ignore-other-worktrees')) return MOVES_BRANCHES;
  if (raw.includes('--')) return { category: 'change', writes: raw.slice(raw.indexOf('--') + 1) };
  const switchesBranch = !has('-b -c --create --detach -d') && operands.length === 1 && !cannotBeUserBranch(first);
  return switchesBranch ? MOVES_BRANCHES : { category: 'change', writes: [] };
}

function branchOrTag({ operands, has }: SubcommandArgs): Classification {
  if (has('-d -D --delete -f --force -M -C --move')) return MOVES_BRANCHES;
  const onlyLists = operands.length === 0 || has('-l --list --contains --merged --no-merged --points-at');
  return onlyLists ? READ_ONLY : CHANGE;
}

function config({ operands, first, has }: SubcommandArgs): Classification {
  if (has('--get --get-all --get-regexp -l --list') || first === 'get' || first === 'list') return READ_ONLY;
  const readsOneKey = operands.length === 1 && first.includes('.') && !has('--unset --unset-all');
  return readsOneKey ? READ_ONLY : RISKY_CHANGE;
}

function submodule({ first }: SubcommandArgs): Classification {
  if (first === 'update' || first === 'init') return CHANGE;
  return first === '' || first === 'status' ? READ_ONLY : NOT_LISTED;
}

/** The subcommands whose classification depends on their arguments. */
const SUBCOMMANDS = new Map(
  Object.entries<(args: SubcommandArgs) => Classification>({
    init: ({ operands }) => ({ category: 'change', worksOn: operands }),
    rm: ({ operands, has }) => (has('--cached') ? CHANGE : { category: 'change', removes: operands }),
    mv: ({ operands }) => ({ category: 'change', removes: operands.slice(0, -1), writes: operands.slice(-1) }),
    restore: ({ operands, has }) =>
      has('--staged -S') && !has('--worktree -W') ? CHANGE : { category: 'change', writes: operands },
    checkout,
    switch: checkout,
    rebase: ({ has }) => (has('-x --exec --update-refs') ? RISKY_CHANGE : CHANGE),
    bisect: ({ first }) => (first === 'run' ? RISKY_CHANGE : CHANGE),
    branch: (args) => (args.has('-m') ? MOVES_BRANCHES : branchOrTag(args)),
    tag: branchOrTag,
    stash: ({ first }) => (first === 'list' || first === 'show' ? READ_ONLY : RISKY_CHANGE),
    config,
    reflog: ({ first }) => (['expire', 'delete', 'drop'].includes(first) ? RISKY_CHANGE : READ_ONLY),
    'symbolic-ref': ({ operands, has }) => (operands.length === 1 && !has('-d --delete') ? READ_ONLY : MOVES_BRANCHES),
    remote: ({ first }) => (first === '' || first === 'get-url' ? READ_ONLY : NOT_LISTED),
    worktree: ({ first }) => (first === 'list' ? READ_ONLY : RISKY_CHANGE),
    submodule,
    pull: () => RISKY_CHANGE,
    'update-ref': () => MOVES_BRANCHES,
  }),
);

function classifySubcommand(name: string, raw: string[]): Classification {
  if (name === '') return READ_ONLY;
  const args = parseArgs(raw, '--output -m --message --source');
  const { operands, has, values } = args;
  if (READING_SUBCOMMANDS.has(name)) return has('--open-files-in-pager') ? NOT_LISTED : writing(values('--output'));
  if (name === 'apply' && has('--check --stat --numstat') && !has('--apply')) return READ_ONLY;
  if (CHANGING_SUBCOMMANDS.has(name)) return has('--unsafe-paths') ? RISKY_CHANGE : CHANGE;
  return SUBCOMMANDS.get(name)?.({ ...args, raw, first: operands[0] ?? '' }) ?? NOT_LISTED;
}

export function classifyGit(args: string[]): Classification {
  const { operands, has, values } = gitArgs(args);
  const [name = '', ...rest] = operands;
  const classification = classifySubcommand(name, rest);
  const hasUnsafeSetting =
    has('--config-env --exec-path') || !values('-c').every((setting) => HARMLESS_SETTING.test(setting));
  const folder = values('-C').reduce(join, '.');
  const inFolder = (paths: string[] = []) => paths.map((path) => join(folder, path));
  return {
    category: hasUnsafeSetting ? 'other' : classification.category,
    changes: classification.changes || classification.category === 'change',
    movesBranches: classification.movesBranches,
    writes: inFolder(classification.writes),
    removes: inFolder(classification.removes),
    worksOn:
      classification.category === 'read'
        ? []
        : inFolder(['.', ...values('--git-dir --work-tree'), ...(classification.worksOn ?? [])]),
  };
}
