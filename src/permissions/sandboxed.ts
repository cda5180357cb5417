// The mode `workspace` inside an active sandbox. There a command that the policy can't see through can do no more than a
// test script, so a person is asked only about what plainly goes past the sandbox's protection.
import { isAgentSettings } from '../core/base/agent-settings.ts';
import { type Action, normalizePath, type Write } from './actions.ts';
import { classify, programName } from './allow-list.ts';
import { parseArgs, wordSet } from './args.ts';
import type { Call } from './calls.ts';
import { denies } from './denials.ts';
import { asInlineCode, CHANGES_SETTINGS, changesAgentSettings, reasonToAsk } from './grants.ts';
import { type Mentions, mentionsIn } from './mentions.ts';
import { isRemoteUrl } from './network.ts';
import {
  expandTilde,
  isAbsolute,
  isDevice,
  isKnown,
  join,
  type PathContext,
  resolvePath,
  type SandboxView,
  UNKNOWN,
} from './paths.ts';
import { ENDS_OTHERS, reachOf } from './reach.ts';
import type { Rule } from './rules.ts';

/** The most commands, addresses and paths of one command that are checked, since judging blocks the whole process. */
const MAX_MENTIONS = 2000;
const TOO_MANY_MENTIONS = 'It is too long to check. Put the script in a file.';
const FINDS_PROCESSES = wordSet('pgrep pidof ps lsof ss netstat');
const FINDS_FILES = wordSet('find fd ls');

const nameOf = ({ words: [program = ''] }: Call) => programName(program);
const unprotected = (path: string) =>
  `${asInlineCode([path])} is outside the worktree, where the sandbox does not protect it.`;

/** The first path that the actions plainly write and that the sandbox will refuse. */
export function refusedPath(actions: Action[], sandbox: SandboxView): string | undefined {
  const isPlainWrite = (action: Action) =>
    action.kind === 'write'
      ? !action.afterFailedCd
      : action.kind === 'outside' && nameOf(action.call) === 'git' && classify(action.call).changes;
  return actions
    .flatMap((action) => ('target' in action && action.target && isPlainWrite(action) ? action.target.absolute : []))
    .find((path) => sandbox.coverageOf(path) === 'refused');
}

/** Judges the actions of one request. */
export class SandboxedRequest {
  readonly #calls: Call[];
  /** For each command that lists files, why a write to what it lists needs a question. */
  readonly #searches = new Map<Call, string | undefined>();
  readonly #deny: Rule[];
  readonly #context: PathContext;
  readonly #sandbox: SandboxView;

  constructor(actions: Action[], deny: Rule[], context: PathContext, sandbox: SandboxView) {
    this.#calls = actions.flatMap((action) => (action.kind === 'run' ? action.call : []));
    this.#deny = deny;
    this.#context = context;
    this.#sandbox = sandbox;
  }

  /** Why a person must be asked about one of the actions, if so. What needs no question without a sandbox needs none. */
  reasonToAsk(action: Action): string | undefined {
    const usual = reasonToAsk(action);
    if (usual === undefined) return undefined;
    switch (action.kind) {
      case 'write':
        return this.#aboutWrite(action, usual);
      case 'outside': {
        // To run a program from a folder is not to write there.
        const isProgramFolder = action.word.endsWith('/') && action.call.words[0]?.startsWith(action.word);
        return isProgramFolder ? undefined : this.#aboutArgument(join(this.#folderOf(action.call), action.word));
      }
      case 'run':
        return (
          this.#aboutReach(action.call) ??
          (action.classification.movesBranches ? usual : this.#aboutMentions(action.call))
        );
      case 'unusual':
      case 'unclear':
        if (!action.confinable) return usual;
        return action.call && (this.#aboutReach(action.call) ?? this.#aboutMentions(action.call));
      default:
        return usual;
    }
  }

  #folderOf({ folders: [folder = this.#context.cwd] }: Call): string {
    return folder;
  }

  /** Where a path leads. One with an unknown part is taken to stay in the folder that its known start names. */
  #locate(path: string): string | undefined {
    const [known = ''] = path.split(UNKNOWN, 1);
    if (known === '') return undefined;
    return resolvePath(known === path ? path : `${known}*`, this.#context)?.absolute;
  }

  #isUnprotected(path: string): boolean {
    return !isDevice(path) && this.#sandbox.coverageOf(path) === 'unprotected';
  }

  /** An argument such as `/api/users` is no path, since its first folder does not exist. */
  #aboutArgument(path: string): string | undefined {
    const [firstFolder = '/'] = /^\/[^/\0]*/.exec(path) ?? [];
    const place = !isDevice(path) && this.#sandbox.exists(firstFolder) ? this.#locate(path) : undefined;
    return place && this.#isUnprotected(place) ? unprotected(place) : undefined;
  }

  #callsBefore(call: Call): Call[] {
    return this.#calls.slice(0, Math.max(this.#calls.indexOf(call), 0));
  }

  #aboutSearch(call: Call): string | undefined {
    if (!this.#searches.has(call)) {
      const searched = FINDS_FILES.has(nameOf(call)) ? parseArgs(call.words.slice(1)).operands : [];
      this.#searches.set(
        call,
        searched.map((word) => this.#aboutArgument(join(this.#folderOf(call), word))).find(Boolean),
      );
    }
    return this.#searches.get(call);
  }

  #aboutWrite(write: Write, usual: string): string | undefined {
    const { path, target, removes } = write;
    if (path === undefined || target?.relative !== undefined || changesAgentSettings(write)) return usual;
    if (!target) return isKnown(path) ? usual : this.#aboutUnknownWrite(path, write, usual);
    if (this.#isUnprotected(target.absolute)) return unprotected(target.absolute);
    // The temporary folder holds other programs' files too.
    const emptied = target.absolute.replace(/\/\*$/, '');
    const emptiesScratch =
      removes &&
      this.#sandbox.coverageOf(emptied) === 'scratch' &&
      this.#isUnprotected(emptied.replace(/\/[^/]*$/, '') || '/');
    return emptiesScratch ? `It removes all that is in ${asInlineCode([emptied])}.` : undefined;
  }

  #aboutUnknownWrite(path: string, { by, removes }: Write, usual: string): string | undefined {
    if (isAgentSettings(path)) return CHANGES_SETTINGS;
    // If the variable is empty, `rm -rf "$OUT"/*` starts at the root folder.
    if (removes && [`${UNKNOWN}/`, `${UNKNOWN}/*`].includes(by?.word ?? '')) return usual;
    const place = this.#locate(path);
    if (place && this.#isUnprotected(place)) return unprotected(place);
    if (!by?.word.startsWith(UNKNOWN)) return undefined;
    // The files may be those that an earlier command has found, as in `find ~ | xargs rm`.
    return this.#callsBefore(by.call)
      .map((call) => this.#aboutSearch(call))
      .find(Boolean);
  }

  #ownsPython({ words: [program = ''], venv }: Call): boolean {
    const place = this.#locate(venv ?? (program.includes('/') ? '/' : (this.#sandbox.pythonEnvironment ?? '/')));
    return place === undefined || this.#sandbox.coverageOf(place) === 'scratch';
  }

  #aboutReach(call: Call): string | undefined {
    const endsWhatWasFound =
      nameOf(call) === 'kill' &&
      !call.words.every(isKnown) &&
      this.#callsBefore(call).some((earlier) => FINDS_PROCESSES.has(nameOf(earlier)));
    const reach = endsWhatWasFound ? ENDS_OTHERS : reachOf(call.words, this.#ownsPython(call));
    return reach && `${asInlineCode(call.words)} ${reach}.`;
  }

  #aboutMentions(call: Call): string | undefined {
    const mentions = mentionsIn(call.words, call.input);
    const { commands, urls, paths } = mentions;
    if (paths.some(isAgentSettings)) return CHANGES_SETTINGS;
    const url = urls.find(isRemoteUrl);
    if (url) return `It fetches ${asInlineCode([url])}.`;
    const absolute = paths.map((path) => expandTilde(path, this.#context.home)).filter((path) => isAbsolute(path));
    if (commands.length + urls.length + absolute.length > MAX_MENTIONS) return TOO_MANY_MENTIONS;
    const unlisted = commands.filter((words) => classify({ words, inVenv: call.inVenv }).category === 'other');
    // A lone slash or tilde in code is an operator.
    const named = absolute.filter(
      (path) => /\w/.test(path) && (path !== this.#context.home || call.words.includes(path)),
    );
    return (
      unlisted.map((words) => this.#aboutReach({ ...call, words })).find(Boolean) ??
      named.map((path) => this.#aboutArgument(path)).find(Boolean) ??
      this.#aboutDenyRules(mentions, this.#folderOf(call))
    );
  }

  #aboutDenyRules({ commands, urls, paths }: Mentions, folder: string): string | undefined {
    if (this.#deny.length === 0) return undefined;
    if (paths.length > MAX_MENTIONS) return TOO_MANY_MENTIONS;
    const files = paths
      .filter((path) => /\w/.test(path))
      .map((path) => join(folder, expandTilde(path, this.#context.home)));
    const possible: Action[] = [
      ...commands.map((words): Action => ({ kind: 'neutral', words })),
      ...urls.map((url): Action => ({ kind: 'fetch', url })),
      ...files.map((path): Action => ({ kind: 'write', target: normalizePath(path, this.#context), removes: false })),
      { kind: 'read', paths: files },
    ];
    const rule = this.#deny.find((each) => possible.some((action) => denies(each, action, this.#context)));
    return rule && `It names something that the deny rule ${asInlineCode([rule.text])} covers.`;
  }
}
