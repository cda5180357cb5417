import { InputError } from '../core/base/errors.ts';
import type { Project } from '../core/base/project.ts';
import { clip, isBlank, oneLine } from '../core/base/text.ts';
import { MAX_COMMENT_CHARS } from '../core/prompts/pull-request.ts';
import type { Issue } from '../core/state/pull-request.ts';
import { type Address, parseIssueName } from './address.ts';
import { type Connection, connect, type Reach } from './connect.ts';
import { type Comment, type Forge, unless } from './forge.ts';
import { locate, readRemotes, unknownForge } from './locate.ts';
import { hostOf, knownSite, pathOn } from './sites.ts';

const MAX_BODY_CHARS = 66_000;
const MAX_COMMENTS_CHARS = 40_000;
const MAX_COMMENTS = 100;

/** Tells whether a comment's author has write access, and asks the forge once for each author. */
export function writeAccess(forge: Forge, path: string): (comment: Comment) => Promise<boolean> {
  const known = new Map<string, boolean>();
  return async (comment) => {
    const key = `${comment.author} ${comment.vouched === true}`;
    const mayWrite = known.get(key) ?? (await forge.mayWrite(path, comment));
    known.set(key, mayWrite);
    return mayWrite;
  };
}

/** A link is followed only to a forge that is known, or that the project's own remote is on. */
async function repositoryOf(
  project: Project,
  address: Address | undefined,
  reach: Reach,
): Promise<Connection & { path: string }> {
  if (!address) {
    const location = await locate(project, {}, reach, 'read');
    return { ...location, path: location.target.repository.path };
  }
  let site = knownSite(address, reach.config, reach.env);
  if (!site) {
    const own = await (await readRemotes(project, reach)).toPush(undefined, undefined).catch(() => undefined);
    if (!own || hostOf(own.site) !== address.host) throw unknownForge(address);
    site = own.site;
  }
  const connection = await connect(site, reach, 'read');
  const path = pathOn(site, address);
  const repository = await connection.forge.repository(path).catch(unless('missing'));
  if (!repository) throw new InputError(`${hostOf(site)} has no repository ${oneLine(path, 200)} that you may read.`);
  return { ...connection, path: repository.path };
}

/** The latest comments that fit, oldest first. */
function latestOf(comments: Comment[]): Comment[] {
  let room = MAX_COMMENTS_CHARS;
  const kept: Comment[] = [];
  for (const comment of comments.slice(-MAX_COMMENTS).reverse()) {
    const text = clip(comment.text, MAX_COMMENT_CHARS);
    room -= text.length;
    if (room < 0) break;
    kept.unshift({ ...comment, text });
  }
  return kept;
}

/** Reads an issue and its comments. `name` is its number in the project's repository, or its link. */
export async function readIssue(project: Project, name: string, reach: Reach): Promise<Issue> {
  const { number, address } = parseIssueName(name) ?? {};
  if (!number) throw new InputError(`"${oneLine(name, 200)}" is neither the number of an issue nor the link to one.`);
  const { site, forge, token, path } = await repositoryOf(project, address, reach);
  const issue = await forge.issue(path, number).catch(unless('missing'));
  if (!issue) throw new InputError(`${path} on ${hostOf(site)} has no issue ${number} that you may read.`);
  const all = (await forge.issueComments(path, number)).filter(({ text }) => !isBlank(text));
  const mayWrite = writeAccess(forge, path);
  const comments: Issue['comments'] = [];
  for (const comment of latestOf(all)) {
    const { author, text, vouched = false } = comment;
    comments.push({ author, text, mayWrite: token ? await mayWrite(comment) : vouched });
  }
  const body = clip(issue.body, MAX_BODY_CHARS);
  return { ...issue, forge: site.api, repository: path, number, body, comments, omitted: all.length - comments.length };
}
