import type { Project } from '../core/base/project.ts';
import { clip } from '../core/base/text.ts';
import { type Env, Git } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import { parseAddress } from './address.ts';
import { ForgeError } from './forge.ts';
import type { Location, Remote } from './locate.ts';
import { hostOf } from './sites.ts';

const NO_CREDENTIALS = /could not read (?:Username|Password)|terminal prompts disabled|credentials for \S+ not found/i;
const REFUSED_CREDENTIALS = /Authentication failed|Permission denied|Access denied|denied to|error: 40[13]|Host key/i;
const PROTECTED = /protected branch|branch .* is protected|GH006|GH013|not allowed to push/i;
const REJECTED = /\[(?:remote )?rejected\]/;
const TIMEOUT_MS = 30 * 60_000;

/** Git's traffic with the forge, from the user's checkout. Git has no terminal here, so it can ask for nothing. */
export class Transfer {
  readonly #project: Project;
  readonly #location: Location;
  readonly #signal: AbortSignal;

  constructor(project: Project, location: Location, signal: AbortSignal) {
    this.#project = project;
    this.#location = location;
    this.#signal = signal;
  }

  /** The commit of a branch in the repository that is pushed to. */
  async tipOf(branch: string): Promise<string | undefined> {
    const { source } = this.#location;
    const ref = `refs/heads/${branch}`;
    const rows = (await this.#run(source, ['ls-remote', '--', source.name, ref])).split('\n');
    return rows.find((row) => row.endsWith(`\t${ref}`))?.split('\t')[0];
  }

  /** Fetches a branch into a ref of ours, and returns its commit. No ref of the user's changes. */
  async fetch(remote: Remote, branch: string, ref: string): Promise<string> {
    const flags = [
      '--quiet',
      '--no-tags',
      '--no-prune',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '--refmap=',
    ];
    await this.#run(remote, ['fetch', ...flags, '--', remote.name, `+refs/heads/${branch}:${ref}`]);
    return (await gitSettings(this.#project)).git.run(['rev-parse', '--verify', ref]);
  }

  /** Pushes that one commit to that one branch, and never by force. No hook runs here. */
  async push(commit: string, branch: string, { lfs }: { lfs: boolean }): Promise<void> {
    const { source } = this.#location;
    if (lfs) await this.#run(source, ['lfs', 'push', source.name, commit]);
    const flags = ['--no-follow-tags', '--recurse-submodules=no'];
    await this.#run(source, ['push', ...flags, '--', source.name, `${commit}:refs/heads/${branch}`]);
  }

  /** The user's own credentials come first. The token is used only if git has none. */
  async #run(remote: Remote, args: string[]): Promise<string> {
    const { cwd, env } = (await gitSettings(this.#project)).git;
    const git = new Git(cwd, env, { signal: this.#signal, timeout: TIMEOUT_MS });
    let result = await git.tryRun(args);
    const withToken = result.code !== 0 && NO_CREDENTIALS.test(result.stderr) && this.#tokenSettings(remote, env);
    if (withToken) result = await git.with(withToken).tryRun(args);
    if (result.code !== 0) throw explain(args[0] ?? '', remote, result.stderr);
    return result.stdout;
  }

  /** The token goes in git's environment, as a header for the forge's own origin, so it is never shown or stored. */
  #tokenSettings({ url }: Remote, env: Env): Env | undefined {
    const { site, token } = this.#location;
    const origin = parseAddress(url)?.origin;
    if (origin !== `${new URL(site.api).protocol}//${hostOf(site)}`) return undefined;
    const basic = btoa(`${site.type === 'github' ? 'x-access-token' : 'oauth2'}:${token}`);
    const settings = { extraHeader: `Authorization: Basic ${basic}`, followRedirects: 'false' };
    const first = Number(env.GIT_CONFIG_COUNT ?? 0);
    return Object.fromEntries([
      ['GIT_CONFIG_COUNT', String(first + 2)],
      ...Object.entries(settings).flatMap(([key, value], i) => [
        [`GIT_CONFIG_KEY_${first + i}`, `http.${origin}/.${key}`],
        [`GIT_CONFIG_VALUE_${first + i}`, value],
      ]),
    ]);
  }
}

function explain(verb: string, { name, repository: { path } }: Remote, stderr: string): ForgeError {
  const words = stderr.split('\n').filter((line) => !/^(?:hint:|remote:\s*$|\s*$)/.test(line));
  const says = `Git says:\n${clip(words.map((line) => `  ${line.trimEnd()}`).join('\n'), 1500)}`;
  if (PROTECTED.test(stderr)) {
    const cure = 'Let flightdeck/** be pushed there, or push to a fork with `flightdeck pr --remote`.';
    return new ForgeError('refused', `A rule of ${path} protects the branch from this push. ${cure} ${says}`);
  }
  if (NO_CREDENTIALS.test(stderr) || REFUSED_CREDENTIALS.test(stderr)) {
    const cure = `\`git ${verb} ${name}\` must work without asking for anything. Without write access, push to a fork with \`flightdeck pr --remote\`.`;
    return new ForgeError('forbidden', `Git's credentials for ${path} are missing or were refused. ${cure} ${says}`);
  }
  // If somebody has pushed a moment ago, the next try finds their commit.
  const isFinal = REJECTED.test(stderr) && !/fetch first|non-fast-forward|cannot lock ref/.test(stderr);
  return new ForgeError(isFinal ? 'refused' : 'unreachable', `git ${verb} failed for ${path}. ${says}`);
}
