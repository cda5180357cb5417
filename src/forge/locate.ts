import { InputError } from '../core/base/errors.ts';
import type { Project } from '../core/base/project.ts';
import { listed, oneLine } from '../core/base/text.ts';
import type { Destination } from '../core/state/pull-request.ts';
import { gitSettings } from '../git/settings.ts';
import { type Address, parseAddress, withoutCredentials } from './address.ts';
import { type Connection, connect, type Reach } from './connect.ts';
import type { Repository } from './forge.ts';
import { knownSite, pathOn, probeSite, type Site } from './sites.ts';

/** A repository on the forge, and how git reaches it. */
export interface Remote {
  repository: Repository;
  /** A remote's name, or a URL if the checkout has no remote for it. */
  name: string;
  /** It holds no credentials. */
  url: string;
}

/** The two ends of a pull request. They differ for a fork. */
export interface Location extends Connection {
  source: Remote;
  target: Remote;
}

interface GitRemote {
  name: string;
  url: string;
  site: Site;
  path: string;
}

export const unknownForge = ({ host }: Address) =>
  new InputError(
    `It is not known what forge ${host} is. Say so in your own configuration:\n` +
      `  forge: { hosts: { "${host}": { type: gitlab } } }   # or github, gitea, forgejo`,
  );

/** The remotes of a checkout, and what its configuration says about them. */
export async function readRemotes(project: Project, reach: Reach) {
  const { git } = await gitSettings(project);
  const names = (await git.run(['remote'])).split('\n').filter(Boolean);
  const setting = (key: string) => git.query(['config', '--get', key]);

  /** `url.*.insteadOf` may turn a forge's address into a mirror's, or a short name into a forge's, so both are tried. */
  async function resolve(name: string, mayProbe: boolean): Promise<GitRemote | InputError> {
    const url = await git.run(['remote', 'get-url', '--push', '--', name]);
    const addresses = [url, (await setting(`remote.${name}.url`)) ?? ''].flatMap((each) => parseAddress(each) ?? []);
    const remoteAt = (site: Site, at: Address) => ({
      name,
      url: withoutCredentials(url),
      site,
      path: pathOn(site, at),
    });
    for (const address of addresses) {
      const site = knownSite(address, reach.config, reach.env);
      if (site) return remoteAt(site, address);
    }
    const [first] = addresses;
    if (!first) return new InputError(`The remote ${name} is a folder, and not on a forge.`);
    const site = mayProbe ? await probeSite(first) : undefined;
    return site ? remoteAt(site, first) : unknownForge(first);
  }

  /** The remote that `git push` would use on that branch, except that a branch's upstream comes after `origin`. */
  async function toPush(wanted: string | undefined, branch: string | undefined): Promise<GitRemote> {
    const name =
      wanted ??
      (branch && (await setting(`branch.${branch}.pushRemote`))) ??
      (await setting('remote.pushDefault')) ??
      (names.length === 1 ? names[0] : 'origin');
    if (!name || !names.includes(name)) {
      const has = names.length > 0 ? `It has: ${listed(names)}.` : 'Add one: git remote add origin URL';
      throw new InputError(`${project.root} has no remote "${oneLine(name ?? '', 100)}". ${has}`);
    }
    const remote = await resolve(name, true);
    if (remote instanceof InputError) throw remote;
    return remote;
  }

  /** The remotes that are on the same forge as this one. */
  async function beside({ site, url }: GitRemote): Promise<GitRemote[]> {
    const found: GitRemote[] = [];
    for (const name of names) {
      const host = parseAddress(await git.run(['remote', 'get-url', '--push', '--', name]))?.host;
      const remote = await resolve(name, host === parseAddress(url)?.host);
      if (!(remote instanceof InputError) && remote.site.api === site.api) found.push(remote);
    }
    return found;
  }

  return { toPush, beside, setting };
}

export interface Wanted extends Destination {
  /** The full name of the branch that the run started from. */
  baseRef?: string;
  /** The repository of the issue that the run came from, with its forge's API. */
  issue?: { forge: string; repository: string };
}

const localBranchOf = (ref?: string) => /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];

/** Finds the forge from the remotes. A fork's pull request goes to `upstream`, or else to the repository it came from. */
export async function locate(
  project: Project,
  wanted: Wanted,
  reach: Reach,
  purpose: 'read' | 'write',
): Promise<Location> {
  const remotes = await readRemotes(project, reach);
  const pushed = await remotes.toPush(wanted.remote, localBranchOf(wanted.baseRef));
  const connection = await connect(pushed.site, reach, purpose);
  const source = { ...pushed, repository: await connection.forge.repository(pushed.path) };
  const { path, parent } = source.repository;
  const isOwnIssue = wanted.issue?.forge === pushed.site.api && wanted.issue.repository === path;
  if (!wanted.into && (!parent || isOwnIssue)) return { ...connection, source, target: source };

  const others = await remotes.beside(pushed);
  const named = others.find(({ name }) => name === (wanted.into ?? 'upstream'));
  const targetPath = named?.path ?? wanted.into ?? parent ?? path;
  if (!/^(?!(?:.*\/)?\.\.?(?:\/|$))[\w.-]+(?:\/[\w.-]+)+$/.test(targetPath)) {
    throw new InputError(`"${oneLine(targetPath, 100)}" is neither a remote on the same forge nor an OWNER/NAME.`);
  }
  const repository = await connection.forge.repository(targetPath);
  const url = pushed.url.replace(
    new RegExp(`${pushed.path.replace(/\W/g, '\\$&')}(?=(?:\\.git)?/*$)`),
    repository.path,
  );
  const remote = named ?? others.find((other) => other.path.toLowerCase() === repository.path.toLowerCase());
  return { ...connection, source, target: { name: url, url, ...remote, repository } };
}

/** The branch that a pull request asks to be merged into: the one that the run started from, under its name there. */
export async function baseBranch(project: Project, { base, baseRef }: Wanted, { forge, target }: Location) {
  const { git } = await gitSettings(project);
  const local = localBranchOf(baseRef);
  const tracked = local && localBranchOf(await git.query(['config', '--get', `branch.${local}.merge`]));
  const { path, defaultBranch } = target.repository;
  const branch = base ?? tracked ?? local ?? /^refs\/remotes\/[^/]+\/(.+)/.exec(baseRef ?? '')?.[1] ?? defaultBranch;
  if (await forge.branchTip(path, branch)) return branch;
  throw new InputError(
    `${path} has no branch "${oneLine(branch, 200)}" to merge into. Push it first, or name another: flightdeck pr --base ${defaultBranch}`,
  );
}
